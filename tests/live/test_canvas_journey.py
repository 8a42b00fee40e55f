"""dbt's jaffle shop, built on one canvas with real drags."""

import csv
import io
import random
from collections import Counter
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.site import CHECKOUT
from tests.live.studio import Studio

REAL = CHECKOUT.parent / "shared" / "data" / "jaffle_shop"
METHODS = ("bank_transfer", "coupon", "credit_card", "gift_card")
TABLES = ("raw_customers", "raw_orders", "raw_payments")


def read(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def folder(tmp_path):
    """The real files where the shared data is present, and else generated ones of their shape."""
    if REAL.exists():
        return REAL
    chance = random.Random(3)
    orders = (f"{n},{chance.randint(1, 100)},2018-02-{1 + n % 28:02},placed" for n in range(1, 100))
    payments = (
        f"{n},{1 + n % 99},{chance.choice(METHODS)},{100 * chance.randint(0, 30)}" for n in range(113)
    )
    contents = (
        ["id,first_name,last_name", *(f"{n},Name,N." for n in range(1, 101))],
        ["id,user_id,order_date,status", *orders],
        ["id,order_id,payment_method,amount", *payments],
    )
    for table, lines in zip(TABLES, contents, strict=True):
        (tmp_path / f"{table}.csv").write_text("\n".join(lines))
    return tmp_path


def test_from_raw_tables_to_an_offline_dataset(site, open_page, folder):
    for table in TABLES:
        site.tagloom("load", folder / f"{table}.csv", f"jaffle.{table}")
    site.start()
    pages.choose_password(page := open_page(site), site.welcome_link())
    studio = Studio.new(page, "Marts")
    for _ in range(3):
        button(page, "Zoom out").click()
    build_orders(studio)
    build_customers(studio)
    button(page, "Save, Run and Exit").click()
    expect(page.get_by_text("Read-only: revision 1")).to_be_visible()
    expect(page.locator("#banner")).to_contain_text("succeeded")
    expect(studio.node("join_3")).to_contain_text("100 rows")

    link(page, "Data").click()
    page.get_by_role("navigation", name="Folders").get_by_text("Marts").click()
    expect(page.get_by_role("row", name="Customers")).to_contain_text("100")
    expect(page.get_by_role("row", name="Orders")).to_contain_text("99")
    check_figures(site, folder)
    make_metrics(page)
    assert "Traceback" not in site.log


def build_orders(studio):
    for table, down in zip(TABLES, (18, 42, 72), strict=True):
        studio.drop("Input Dataset", studio.at(8, down))
        studio.pick("Dataset", table)
        expect(studio.node(table)).to_be_visible()
    studio.shows("113 rows")

    studio.add("Select fields", (25, 42), "select_1", "raw_orders")
    button(studio.panel, "Keep all").click()
    studio.type("New name of id", "order_id")
    studio.type("New name of user_id", "customer_id")
    studio.shows("customer_id")

    studio.add("Pivot", (42, 72), "pivot_1", "raw_payments")
    studio.pick("One row for each", "order_id")
    studio.select("Columns from", "payment_method")
    button(studio.panel, "Take all from the data").click()
    expect(studio.panel.locator(".ValueChoices .item")).to_have_count(len(METHODS))
    studio.select("Function", "sum")
    studio.select("Of field", "amount")
    studio.shows("gift_card")

    studio.drop("Formula", studio.middle(studio.line("raw_payments", "pivot_1")))
    expect(studio.line("formula_1", "pivot_1")).to_be_attached()
    studio.type("Field name", "amount")
    studio.write_code("amount * 0.01")
    studio.shows("decimal")

    studio.add("Group", (42, 90), "group_1", "formula_1")
    studio.pick("Group by", "order_id")
    add_metrics(studio, amount=("sum", "amount"))
    add_join(studio, (46, 50), "join_1", "select_1", "pivot_1", "order_id", "order_id")
    add_join(studio, (63, 62), "join_2", "join_1", "group_1", "order_id", "order_id")
    add_output(studio, (88, 62), "output_1", "join_2", "Orders")


def build_customers(studio):
    studio.add("Group", (66, 38), "group_2", "join_2")
    studio.pick("Group by", "customer_id")
    add_metrics(
        studio,
        first_order=("min", "order_date"),
        latest_order=("max", "order_date"),
        orders=("count", "order_id"),
        lifetime_value=("sum", "amount"),
    )
    add_join(studio, (72, 16), "join_3", "raw_customers", "group_2", "id", "customer_id")
    studio.shows("100 rows")
    add_output(studio, (90, 16), "output_2", "join_3", "Customers")


def add_metrics(studio, **metrics):
    for number, (name, (function, field)) in enumerate(metrics.items(), 1):
        row = studio.row("metric", number)
        studio.select("Function", function, row)
        studio.select("Of field", field, row)
        studio.type("Name", name, row)
    studio.shows(name)


def add_join(studio, point, id, left, right, left_key, right_key):
    studio.add("Join", point, id, left, right)
    studio.select("Kind of join", "left")
    studio.select("Left field", left_key)
    studio.select("Right field", right_key)
    studio.shows("match")


def add_output(studio, point, id, source, name):
    studio.add("Output Dataset", point, id, source)
    studio.type("Name", name)
    expect(studio.panel.get_by_label("Dataset code")).to_have_value(name.lower())
    pages.type_in_picker(studio.panel.get_by_text("Storage location"), "Marts")
    studio.page.keyboard.press("Enter")
    expect(studio.node(id)).to_contain_text(f"Marts/{name}")


def check_figures(site, folder):
    raw_orders, payments = (read((folder / f"{table}.csv").read_text()) for table in TABLES[1:])
    paid = Counter()
    for payment in payments:
        paid[payment["order_id"], payment["payment_method"]] += Decimal(payment["amount"]) / 100
    orders, customers = (
        read(site.tagloom("export", f"jaffle.{code}").stdout) for code in ("orders", "customers")
    )
    shown = {(o["order_id"], method): Decimal(o[method]) for o in orders for method in METHODS if o[method]}
    assert (len(orders), shown) == (99, dict(paid))
    values = [Decimal(customer["lifetime_value"]) for customer in customers if customer["lifetime_value"]]
    counts = {customer["id"]: int(customer["orders"]) for customer in customers if customer["orders"]}
    assert (len(customers), sum(values), counts) == (
        100,
        paid.total(),
        Counter(o["user_id"] for o in raw_orders),
    )
    assert folder != REAL or (len(values), sum(values)) == (62, 1672)


def make_metrics(page):
    link(page, "Orders").click()
    link(page, "Make metrics").click()
    page.get_by_label("Dataset Name").fill("Spend")
    expect(page.get_by_label("Entity ID - Value Type")).to_have_value("customer_id")
    pages.add_metrics(page, "amount", "Sum")
    button(page, "Save and Publish").click()
    button(page, "Run").click()
    button(page, "Start run").click()
    expect(page.get_by_role("status")).to_have_text("Succeeded")
    expect(page.get_by_text("Reading jaffle.orders, version 1: 99 rows.")).to_be_visible()
