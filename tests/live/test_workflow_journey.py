"""A nightly workflow, built with the mouse, tried, backfilled twice, and then failed and resumed."""

import csv
import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.retail import REAL, retail_file
from tests.live.studio import Studio
from tests.workshop import canvas, workflow

FIRST, LAST = "2011-12-01", "2011-12-09"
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
  - kind: etl
    code: copy_sales
    nodes: [{id: rows, op: input, dataset: sales}, {id: out, op: output, from: [rows], dataset: sales_copy}]
  - kind: etl
    code: audit
    nodes:
      - {id: rows, op: input, dataset: sales}
      - id: slow
        op: sql
        from: [rows]
        sql: SELECT max(a.range * b.range) AS n FROM range(1000000) a, range(1000000) b
      - {id: out, op: output, from: [slow], dataset: audited}
"""


def amounts_sold(file, first, last):
    with gzip.open(file, "rt", newline="") as lines:
        return [
            int(line["Quantity"]) * Decimal(line["UnitPrice"])
            for line in csv.DictReader(lines)
            if first <= line["InvoiceDate"][:10] <= last and line["CustomerID"] and int(line["Quantity"]) > 0
        ]


def test_from_a_canvas_to_a_history(site, open_page):
    file = retail_file(site.folder)
    expected = amounts_sold(file, FIRST, LAST)
    assert file != REAL or (len(expected), sum(expected)) == (17_304, Decimal("518192.79"))
    (site.folder / "defs.yaml").write_text(DEFINITIONS)
    site.tagloom("load", file, "retail.invoices")
    site.tagloom("apply", "defs.yaml")
    site.tagloom("run", "retail.clean_sales")
    site.start()
    pages.choose_password(page := open_page(site), site.welcome_link())
    studio = build(page)
    try_it(studio, len(amounts_sold(file, LAST, LAST)))
    publish(page)
    for _ in range(2):
        backfill(page)
    history = list(csv.DictReader(io.StringIO(site.tagloom("export", "retail.sales_history").stdout)))
    assert sorted(Decimal(row["amount"]) for row in history) == sorted(expected)
    undo_the_last_two(page)
    time_out_and_resume(studio)


def test_of_two_workflows_that_take_one_etl_at_once_only_one_gets_it(site):
    site.define(canvas())
    for code in ("a", "b"):
        (site.folder / f"{code}.json").write_text(
            json.dumps({"project": "shop", "objects": [workflow(code=code)]})
        )
    with ThreadPoolExecutor() as pool:
        applied = list(pool.map(lambda code: site.tagloom("apply", f"{code}.json", check=False), "ab"))
    assert sorted("used by another workflow" in each.stderr for each in applied) == [False, True]
    assert site.query("SELECT count(*) FROM scheduling_job WHERE kind_name = 'workflow'") == [(1,)]


def add_node(studio, code, point):
    studio.drop("Smart ETL", studio.at(*point))
    studio.page.get_by_role("dialog").get_by_role("button", name=code).click()
    expect(studio.node(code)).to_be_visible()


def match_the_day(page, scope):
    pages.add_condition(scope, "day", "Equal to")
    button(scope, "Choose a parameter or macro for the value").click()
    picker = page.get_by_role("dialog", name="Parameters and time macros")
    picker.get_by_label("Values for the business date").fill(LAST)
    expect(picker.get_by_role("button", name="${bizdate}")).to_contain_text("20111209")
    picker.get_by_role("button", name="${bizdate}").click()


def build(page):
    link(page, "Workflows").click()
    button(page, "New Workflow").click()
    page.get_by_label("Workflow Name").fill("Nightly")
    button(page, "Create").click()
    expect(page.get_by_text("here from the left to begin")).to_be_visible()
    studio, dialog = Studio(page), page.locator("#dialog")
    add_node(studio, "copy_sales", (30, 40))
    button(studio.panel, "Modify input rows").click()
    match_the_day(page, dialog)
    button(dialog, "Done").click()
    expect(studio.node("copy_sales")).to_contain_text("is replaced or filtered")
    button(studio.panel, "Modify output out").click()
    dialog.get_by_label("Output Replacement").check()
    dialog.get_by_label("Dataset name").press_sequentially("Invoices")
    expect(dialog).to_contain_text("retail.invoices exists already")
    dialog.get_by_label("Dataset name").fill("Sales history")
    expect(dialog.get_by_label("Dataset code")).to_have_value("sales_history")
    expect(dialog.get_by_label("Target of amount")).to_have_value("amount")
    match_the_day(page, dialog)
    button(dialog, "Done").click()
    expect(studio.node("copy_sales")).to_contain_text("Adds to sales_history")
    button(studio.panel, "Modify output out").press(" ")
    dialog.get_by_label("Skip this output").check()
    button(dialog, "Cancel").click()
    button(studio.panel, "Replace").click()
    page.get_by_role("dialog").get_by_role("button", name="audit").click()
    expect(studio.node("copy_sales")).to_contain_text("Writes audited")
    button(page, "Undo").click()
    expect(studio.node("copy_sales")).to_contain_text("Adds to sales_history")
    return studio


def try_it(studio, added):
    studio.page.get_by_label("Business date").fill(LAST)
    button(studio.page, "Start a trial run").click()
    expect(studio.page.get_by_role("region", name="Trial run")).to_contain_text(f"{added:,} added")


def publish(page):
    button(page, "Save").click()
    expect(page.locator("#dialog")).to_contain_text("retail.copy_sales becomes “Follow workflow update”")
    pages.submit(page)
    expect(page.locator("#banner")).to_contain_text("published as revision 1")


def backfill(page):
    page.goto("/p/retail/workflows/nightly/")
    link(page, "Backfill").click()
    page.locator("[name=first]").fill(FIRST)
    page.locator("[name=last]").fill(LAST)
    button(page, "Show plan").click()
    button(page, "Start backfill").click()
    expect(page.get_by_text("Finished: 9 of 9 runs done")).to_be_visible()


def undo_the_last_two(page):
    page.get_by_role("row", name="2011-12-08").get_by_role("link").first.click()
    page.get_by_role("button", name="Undo the write").click()
    expect(page.locator("#dialog")).to_contain_text("2 writes are dropped")
    page.locator("#dialog").get_by_role("button", name="Restore version").click()
    expect(page.get_by_role("row", name="Undone")).to_have_count(2)


def time_out_and_resume(studio):
    page = studio.page
    page.goto("/p/retail/workflows/nightly/edit/")
    add_node(studio, "audit", (82, 25))
    studio.panel.get_by_label("Custom").check()
    studio.type("Timeout in seconds", "1")
    studio.connect("copy_sales", "audit")
    expect(studio.sheet.locator(".x6-edge")).to_contain_text("success")
    page.get_by_label("Business date").fill(LAST)
    button(page, "Save and Run").click()
    pages.submit(page)
    expect(studio.node("audit")).to_contain_text("limit of 1 second")
    expect(studio.node("copy_sales")).to_contain_text("Succeeded")
    studio.choose("audit")
    studio.panel.get_by_label("Prohibit execution").check()
    button(page, "Save").click()
    expect(page.locator("#banner")).to_contain_text("published as revision 3")
    page.goto("/p/retail/jobs/nightly/runs/")
    page.get_by_role("row", name="Failed").get_by_role("link").first.click()
    link(page, "See it on the workflow").click()
    button(page, "Resume from failed nodes").click()
    expect(page.locator("#banner")).to_contain_text("succeeded")
    expect(studio.node("audit")).to_contain_text("Skipped")
    studio.choose("copy_sales")
