"""Operations Configuration, as far as only a browser can work it."""

import json
import re

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, cells, link


def add_condition(page, name, field, type):
    button(page, "+ Add Scheduling Condition").click()
    condition = page.get_by_role("listitem", name="Condition").last
    condition.get_by_label("Condition Name").fill(name)
    condition.get_by_label("Type when met").select_option(label=type)
    pages.add_condition(condition, field, "Equal to")
    return condition


def offered(page, text):
    return page.locator(".ts-dropdown:visible .option", has_text=text)


def published(demo, code):
    latest = "SELECT data FROM scheduling_revision WHERE data ->> 'code' = ? ORDER BY number DESC"
    return json.loads(demo.query(latest, code)[0][0])


def test_conditions_are_ordered_previewed_and_published_with_a_dependency(demo, open_page):
    pages.sign_in(page := open_page(demo))
    page.goto("/p/demo/offline-datasets/customer_activity/edit/")
    page.get_by_label("Periodic Update").check()
    page.get_by_label("Cycle", exact=True).select_option(label="Cron")
    page.get_by_label("Cron expression").fill("30 2,14 * * *")
    expect(page.get_by_text("At 02:30 and 14:30")).to_be_visible()

    add_condition(page, "Firsts", "day", "Dry run").get_by_role("combobox", name="Value").last.fill("1")
    page.keyboard.press("Enter")
    add_condition(page, "Holidays", "holiday", "Paused")
    button(page, "Save and Publish").click()
    holidays = page.get_by_role("listitem", name="Condition 2")
    expect(holidays).to_contain_text("need a calendar")
    pages.type_in_picker(holidays.get_by_text("Calendar", exact=True), "United States")
    offered(page, "United States (US)").click()

    button(page, "Preview").click()
    month = page.locator(".plan-bar strong")
    expect(month).not_to_be_empty()
    while not (shown := month.inner_text()).startswith("January"):
        button(page, "Next month").click()
        expect(month).not_to_have_text(shown)
    new_year = page.get_by_role("button", name=re.compile("-01-01: "))
    expect(new_year).to_contain_text("Dry run 2")

    button(page, "Move condition 2").drag_to(button(page, "Move condition 1"))
    expect(new_year).to_contain_text("Paused 2")
    new_year.hover()
    instances = page.get_by_role("region", name="Instances").locator("tbody tr")
    expect(instances).to_have_count(2)
    assert cells(instances.last) == ["14:30", "Paused", "it is a holiday in US", "Holidays"]
    button(page, "Move condition 1").press("ArrowDown")
    expect(new_year).to_contain_text("Dry run 2")
    page.keyboard.press("ArrowUp")

    button(page, "Add Dependency").click()
    offered(page, "Daily sales").click()
    offered(page, "This job itself").click()
    button(page, "OK").click()
    page.get_by_label("Dependency Policy of Sales reports").select_option(label="Last")
    page.get_by_label("Dependency Cycle of This job itself").select_option(label="Current cycle")
    expect(page.get_by_text("loop: demo.customer_activity → demo.customer_activity")).to_be_visible()
    button(page, "Delete the dependency on This job itself").click()
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Customer activity is published.")).to_be_visible()

    data = published(demo, "customer_activity")
    assert [condition["name"] for condition in data["schedule"]["conditions"]] == ["Holidays", "Firsts"]
    assert data["depends"] == [{"job": "sales_reports", "policy": "last"}]

    link(page, "Schedule").click()
    expect(page.get_by_label("Dependency Policy of Sales reports")).to_have_value("last")
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Customer activity is as it was.")).to_be_visible()


def test_parsing_again_overwrites_what_was_set_by_hand(demo, open_page):
    pages.sign_in(page := open_page(demo))
    page.goto("/p/demo/offline-datasets/new-form/?source=daily_sales")
    effective = page.get_by_role("switch", name="Effective of Sales reports")
    effective.uncheck()
    expect(page.get_by_text("Automatic, changed")).to_be_visible()
    button(page, "Automatic Parsing").click()
    expect(effective).to_be_checked()
