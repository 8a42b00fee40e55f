"""The main job, from the first start to a downloaded tag, on each broker."""

import csv
import re
import shutil
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, cells, grid_rows, link
from tests.live.retail import CUSTOMER, DAY, REAL, WINDOWS, Figures, retail_file


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return retail_file(tmp_path_factory.mktemp("retail"))


@pytest.fixture(scope="module")
def figures(file):
    return Figures(file)


@pytest.mark.skipif(not REAL.exists(), reason="The shared data is absent.")
def test_the_expected_figures_are_the_published_ones(figures):
    assert (figures.rows, len(figures.customers), figures.no_customer) == (541_909, 1_659, 22_082)
    assert [len(figures.lines[days]) for days in WINDOWS] == [105, 509, 954, 1_659]
    assert figures.total("quantity_sum_30d", 30) == 706_696
    assert list(figures.of(CUSTOMER, 7).values()) == [285, 3_557, 7, Decimal("50.00")]


def test_from_a_file_to_a_tag(site, open_page, file, figures):
    shutil.rmtree(site.home, ignore_errors=True)  # The very first start.
    site.start()
    page = open_page(site)
    first_sign_in(page, site)
    make_project(page)
    upload(page, file, figures)
    define(page)
    preview_and_publish(page, figures)
    run(page, figures)
    read_result(page, figures)
    publish_tag(page, figures)
    assert site.stop() == 0
    assert "Traceback" not in site.log
    assert any((site.home / "broker").iterdir()) == (site.broker is None)


def first_sign_in(page, site):
    page.goto("/")
    expect(page.get_by_label("Password")).to_be_visible()
    pages.choose_password(page, welcome_link := site.welcome_link())
    page.get_by_role("banner").get_by_text("admin", exact=True).click()
    button(page, "Sign out").click()
    page.goto(welcome_link)
    expect(page.get_by_role("heading")).to_have_text("This link no longer works")
    pages.sign_in(page)


def make_project(page):
    link(page, "Make a tag project").click()
    page.get_by_label("Name").fill("Retail")
    expect(page.get_by_label("Code")).to_have_value("retail")
    pages.pick(page, "Time zone", "London")
    button(page, "Create project").click()
    expect(page.get_by_role("main")).to_contain_text("Europe/London")


def upload(page, file, figures):
    link(page, "Upload a file").click()
    page.get_by_label("File", exact=True).set_input_files(file)
    expect(page.get_by_label("Type of CustomerID").locator("option:checked")).to_have_text("integer")
    expect(page.get_by_label("Type of InvoiceNo").locator("option:checked")).to_have_text("text")
    page.get_by_label("Table name").fill("Invoices")
    page.get_by_label("Partition by InvoiceDate").check()
    button(page, "Load").click()
    expect(page.get_by_text(f"The table has {figures.rows:,} rows.")).to_be_visible()


def define(page):
    link(page, "Offline Dataset").click()
    button(page, "New Dataset").click()
    page.get_by_role("link", name="Form Processing").click()
    page.get_by_label("Dataset Name").fill("Customer activity")
    pages.choose_source(page, "Invoices")
    expect(page.get_by_label("Date Partition")).to_have_value("InvoiceDate")
    expect(page.get_by_label("Entity ID - Value Type")).to_have_value("CustomerID")
    expect(page.get_by_label("Business date")).to_have_value("2011-12-09")
    pages.add_metrics(page, "Quantity", "Count", "Sum")
    pages.add_metrics(page, "InvoiceNo", "Distinct count")
    pages.add_metrics(page, "UnitPrice", "Max")
    pages.add_condition(page, "Quantity", "Greater than")
    page.get_by_label("Value", exact=True).fill("0")


def preview_and_publish(page, figures):
    page.get_by_label("Business date").fill(str(DAY))
    button(page, "Data Preview").click()
    expect(page.locator("#preview")).to_contain_text(f"{len(figures.customers):,} rows for {DAY}")
    assert cells(grid_rows(page).first)[0] == str(figures.customers[0])
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Customer activity is published.")).to_be_visible()


def run(page, figures):
    button(page, "Run").click()
    page.get_by_role("dialog").get_by_label("Business date").fill(str(DAY))
    start_with_a_second_click(page)
    expect(page.get_by_role("status")).to_have_text("Succeeded")
    expect(page.get_by_text(f"Left out {figures.no_customer:,} rows with no entity ID.")).to_be_visible()
    link(page, "See the result").click()


def start_with_a_second_click(page):
    """It comes while the run's page is on its way, and starts no second run."""
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    page.route("**/runs/*/", lambda route: (button(page, "Start run").click(), route.continue_()), times=1)
    button(page, "Start run").click()
    expect(page).to_have_title(re.compile(r"Run \d+ · Tagloom"))
    expect(page).to_have_url(re.compile(r"/runs/\d+/$"))
    expect(page.get_by_role("main")).to_be_focused()
    assert len(posts) == 1


def read_result(page, figures):
    expect(page.get_by_text(f"{len(figures.customers):,} rows", exact=True)).to_be_visible()
    for days in WINDOWS:
        for name in list(figures.of(CUSTOMER, days))[:3]:
            shown = cells(page.get_by_role("table", name="Metrics").get_by_role("row", name=name))
            assert shown[2:4] == [f"{len(figures.lines[days]):,}", f"{figures.total(name, days):,}"]
    pages.add_condition(page, "CustomerID", "Equal to")
    page.get_by_role("combobox", name="Value").last.press_sequentially(str(CUSTOMER))
    page.keyboard.press("Enter")
    button(page, "Apply filter").click()
    expect(grid_rows(page)).to_have_count(1)
    names = page.get_by_role("region", name="Rows").locator("th .name").all_inner_texts()
    shown = dict(zip(names, cells(grid_rows(page)), strict=True))
    assert shown.pop("CustomerID") == str(CUSTOMER)
    expected = {name: value for days in WINDOWS for name, value in figures.of(CUSTOMER, days).items()}
    assert {name: Decimal(text.replace(",", "")) for name, text in shown.items()} == expected


def publish_tag(page, figures):
    button(page, "Publish as tag: quantity_sum_7d").click()
    covered = f"{len(figures.lines[7]):,} of {len(figures.customers):,} entities have a value."
    expect(page.get_by_text(covered)).to_be_visible()
    expect(page.locator("tl-chart canvas")).to_be_visible()
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        link(page, "CSV").click()
    assert download.value.suggested_filename == f"quantity_sum_7d_{DAY}.csv"
    expected = [[str(id), str(figures.of(id, 7)["quantity_sum_7d"] or "")] for id in figures.customers]
    assert list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())) == [
        ["id", "value"],
        *expected,
    ]
