"""A marketer's way from metrics to whom to contact, with the reason."""

import csv
import gzip
import json
import subprocess
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, cells, grid_rows, link
from tests.live.retail import DAY, REAL, retail_file

DEFINITIONS = """
project: retail
objects:
  - kind: etl
    code: clean_sales
    nodes:
      - {id: raw, op: input, dataset: invoices}
      - id: sold
        op: filter
        from: [raw]
        filter: {all: [{field: Quantity, op: gt, value: 0}, {field: CustomerID, op: not_empty}]}
      - id: priced
        op: formula
        from: [sold]
        columns: {amount: "Quantity * UnitPrice", day: "CAST(InvoiceDate AS DATE)"}
      - {id: out, op: output, from: [priced], dataset: sales, accelerate: [day]}
  - kind: dataset
    code: customer_activity
    method: form
    source: sales
    date: {field: day}
    entity: {type: customer, field: CustomerID}
    filter: {field: Country, op: ne, value: Unspecified}
    metrics:
      - {name: orders_90d, function: count_distinct, field: InvoiceNo, window: 90}
      - {name: spend_365d, function: sum, field: amount, window: 365}
      - {name: last_day, function: max, field: day, window: all}
  - {kind: tag, code: spend, method: metric, dataset: customer_activity, metric: spend_365d}
  - {kind: tag, code: orders, method: metric, dataset: customer_activity, metric: orders_90d}
"""


class Customers:
    """What the journey should show, worked out with `csv` and `decimal` alone."""

    def __init__(self, path):
        self.spend, self.lines, self.idle = Counter(), Counter(), {}
        with gzip.open(path, "rt", newline="") as file:
            for line in csv.DictReader(file):
                age = (DAY - date.fromisoformat(line["InvoiceDate"][:10])).days
                is_sale = int(line["Quantity"]) > 0 and line["Country"] != "Unspecified"
                if is_sale and age >= 0 and (id := line["CustomerID"].removesuffix(".0")):
                    self.idle[id] = min(age, self.idle.get(id, age))
                    self.lines[id] += age < 365
                    self.spend[id] += (age < 365) * int(line["Quantity"]) * Decimal(line["UnitPrice"])
        self.tiers = [sum(self.tier(id) == tier for id in self.idle) for tier in ("vip", "loyal", "regular")]

    def tier(self, id):
        return "vip" if self.spend[id] >= 5000 else "loyal" if self.spend[id] >= 1000 else "regular"

    def lapsed(self, days):
        return sorted(id for id, idle in self.idle.items() if idle >= days and self.tier(id) != "regular")


def test_from_metrics_to_an_audience_its_reasons_and_its_api(site, open_page, need):
    customers = Customers(file := retail_file(site.folder, datetime(2010, 12, 1), minutes_apart=180))
    if REAL.exists():
        assert customers.tiers == [264, 1_367, 2_703]
        assert (len(customers.lapsed(90)), len(customers.lapsed(60))) == (219, 376)
    (site.folder / "retail.yaml").write_text(DEFINITIONS)
    site.tagloom("load", file, "retail.invoices")
    site.tagloom("apply", "retail.yaml")
    site.tagloom("backfill", "retail.clean_sales", "--from", DAY, "--to", DAY, "--downstream")
    site.start()
    page = open_page(site)
    pages.choose_password(page, site.welcome_link())
    build_tier(page, customers)
    build_lapsed(page, len(customers.lapsed(90)))
    read_why(page, customers, member := customers.lapsed(90)[0])
    shorten_window(page, customers)
    tags = fetch_tags(page, site, need("curl"), member)
    assert (tags["tier"], tags["orders"]) == (customers.tier(member), 0)
    assert Decimal(tags["spend"]) == customers.spend[member]


def add_test(scope, tag, operator):
    button(scope, "+ Add Condition").click()
    scope.get_by_label("Tag", exact=True).last.select_option(tag)
    scope.get_by_label("Operator").last.select_option(label=operator)


def choose_values(scope, *values):
    picker = scope.locator(".value .ts-control").last
    for value in values:
        picker.locator("input").fill(value)
        scope.locator(".ts-dropdown:visible .active", has_text=value).click()
    scope.page.keyboard.press("Escape")


def build_tier(page, customers):
    page.goto("/p/retail/tags/")
    link(page, "New tag").click()
    page.locator(".tag-methods a", has_text="Rule").click()
    page.get_by_label("Tag Name").fill("tier")
    for number, (value, least) in enumerate([("vip", "5000"), ("loyal", "1000")], 1):
        if number > 1:
            button(page, "Add Layer").click()
        layer = page.get_by_role("group", name=f"Layer {number}")
        layer.get_by_label(f"Layer {number} value").fill(value)
        add_test(layer, "spend", "Greater than or equal to")
        layer.get_by_label("Value", exact=True).fill(least)
    page.get_by_label("Everyone else").fill("regular")
    expect(page.locator("[data-share] strong")).to_have_text([f"{count:,}" for count in customers.tiers])
    button(page, "Save and Publish").click()
    expect(page.get_by_role("heading", name="tier", exact=True)).to_be_visible()
    expect(grid_rows(page).first).to_be_visible()


def build_lapsed(page, size):
    link(page, "Audiences").click()
    link(page, "New Audience").click()
    page.get_by_label("Audience Name").fill("lapsed")
    rule = page.get_by_role("region", name="Who is in it")
    add_test(rule, "tier", "One of")
    choose_values(rule, "vip", "loyal")
    add_test(rule, "orders", "Equal to")
    choose_values(rule, "0")
    expect(page.get_by_role("region", name="Live count")).to_contain_text(f"{size} members on {DAY}")
    expect(rule.locator(".effect")).to_have_count(2)
    button(page, "Save and Publish").click()
    expect(page.get_by_role("region", name="Size")).to_contain_text(f"{size}members on {DAY}")


def read_why(page, customers, member):
    link(grid_rows(page).first, member).click()
    why = page.get_by_role("region", name="Why")
    expect(why).to_contain_text(f"In lapsed on {DAY}")
    why.get_by_text(f"tier is {customers.tier(member)}").click()
    why.locator("summary", has_text="spend is greater than").last.click()
    expect(why).to_contain_text(f"Previous 365 days, by day: 2010-12-09 to {DAY}")
    expect(why).to_contain_text(f"{customers.lines[member]:,} row")
    expect(grid_rows(page).first).to_contain_text(member)
    expect(why.locator(".alert")).to_have_count(0)


def shorten_window(page, customers):
    page.goto("/p/retail/offline-datasets/customer_activity/edit/")
    page.get_by_role("group", name="Metric", exact=True).first.get_by_label("Days", exact=True).fill("60")
    button(page, "Save and Publish").click()
    line = page.locator("#dialog [data-effect] tr", has_text="lapsed").first
    before, after = len(customers.lapsed(90)), len(customers.lapsed(60))
    expect(line).to_contain_text(str(after))
    assert cells(line)[-4:] == [str(before), str(after), str(after - before), "0"]


def fetch_tags(page, site, curl, member):
    page.goto("/p/retail/settings/api-keys/")
    link(page, "New API key").click()
    page.get_by_label("Name", exact=True).fill("Email platform")
    button(page, "Make the key").click()
    header = f"Authorization: Bearer {page.get_by_label('Key', exact=True).input_value()}"
    address = f"{site.url}/api/v1/entities/customer/{member}/tags"
    answer = json.loads(subprocess.check_output([curl, "-sS", "--noproxy", "*", "-H", header, address]))
    assert (answer["id"], answer["business_date"]) == (member, str(DAY))
    return answer["tags"]
