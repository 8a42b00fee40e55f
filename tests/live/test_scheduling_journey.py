"""Two jobs are scheduled in the browser, run by beat, held by a holiday, and backfilled."""

from datetime import date, timedelta

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.site import wait_for
from tests.workshop import activity, canvas

# Independence Day, and the ordinary day before it.
HOLIDAY, EVE = "2025-07-04", "2025-07-03"
ONE_DAY = {"id": "day", "op": "filter", "filter": {"field": "day", "op": "eq", "value": "${bizdate}"}}


def test_from_two_schedules_to_a_backfilled_week(site, open_page):
    site.define(canvas(ONE_DAY, name="Clean"), activity(source="sales", name="Activity"))
    days = [date(2025, 6, 20) + timedelta(n) for n in range(15)]
    lines = "".join(f"1,{day},{day.day},east\n" for day in days)
    (site.folder / "orders.csv").write_text(f"customer,day,amount,region\n{lines}")
    site.tagloom("load", "orders.csv", "shop.orders")
    site.start()
    pages.choose_password(page := open_page(site), site.welcome_link())
    schedule_the_canvas(page)
    schedule_the_dataset(page)
    # As if both had been published on the eve, since publishing starts nothing for the past.
    site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", *[f"{HOLIDAY} 00:00:00"] * 2)
    check_the_nights(site, page)
    backfill_a_week(site, page)
    assert "Traceback" not in site.log


def set_schedule(scope, at):
    scope.get_by_label("Periodic Update").check()
    scope.get_by_label("Scheduled Update Time").fill(at)
    scope.get_by_label("End date").fill(HOLIDAY)


def schedule_the_canvas(page):
    page.goto("/p/shop/etl/clean/edit/")
    button(page, "Details and schedule").click()
    set_schedule(dialog := page.get_by_role("dialog"), "02:00")
    button(dialog, "+ Add Scheduling Condition").click()
    condition = dialog.get_by_role("listitem", name="Condition").last
    condition.get_by_label("Condition Name").fill("Holidays")
    pages.type_in_picker(condition.get_by_text("Calendar", exact=True), "United States")
    page.locator(".ts-dropdown:visible .option", has_text="United States (US)").click()
    pages.add_condition(condition, "holiday", "Equal to")
    button(dialog, "OK").click()
    expect(page.locator("#saved")).to_have_text("Draft saved")
    button(page, "Save").click()
    expect(page.locator("#saved")).to_have_text("Published as revision 2")


def schedule_the_dataset(page):
    page.goto("/p/shop/offline-datasets/activity/edit/")
    # Earlier than the canvas, so that only the dependency can put it second.
    set_schedule(page, "01:00")
    expect(page.get_by_label("Effective of Clean")).to_be_checked()
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Activity is published.")).to_be_visible()


def check_the_nights(site, page):
    runs = "SELECT business_date, code, state FROM scheduling_run JOIN scheduling_job AS j ON j.id = job_id"
    expected = [(EVE, "clean", "succeeded"), (EVE, "activity", "succeeded")]
    wait_for(
        lambda: site.query(f"{runs} WHERE state = 'succeeded' ORDER BY started_at") == expected, "the eve"
    )
    assert site.tagloom("export", "shop.activity", "--date", EVE).stdout == "customer,spend\n1,3\n"
    page.goto("/p/shop/jobs/activity/runs/")
    page.get_by_role("row", name=HOLIDAY).filter(has_text="Waiting").get_by_role("link").first.click()
    expect(page.get_by_role("main")).to_contain_text(
        f"It waits for shop.clean for {HOLIDAY}, which is paused."
    )
    expect(page.get_by_role("main")).to_contain_text("It is paused by the condition “Holidays”.")


def backfill_a_week(site, page):
    link(page, "Operations").click()
    page.get_by_role("link", name="Backfill").first.click()
    pages.pick(page, "Job", "Clean")
    page.locator("[name=first]").fill("2025-06-24")
    page.locator("[name=last]").fill("2025-06-30")
    for option in ("downstream", "insist"):
        page.locator(f"[name={option}]").check()
    button(page, "Show plan").click()
    expect(page.get_by_text("Plan: 14 runs of 2 jobs")).to_be_visible()
    button(page, "Start backfill").click()
    expect(page.get_by_text("Finished: 14 of 14 runs done")).to_be_visible()
    for day in (24, 30):
        exported = site.tagloom("export", "shop.activity", "--date", f"2025-06-{day}")
        assert exported.stdout == f"customer,spend\n1,{day}\n"
