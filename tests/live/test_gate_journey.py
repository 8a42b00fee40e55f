"""A SQL node goes from development, past a missing permission and a review, into production's night."""

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.site import wait_for
from tests.workshop import ORDERS

SCRIPT = """CREATE OR REPLACE TABLE spend AS
WITH known AS (SELECT customer, amount FROM crm.orders WHERE customer IS NOT NULL)
SELECT customer, sum(amount) AS total FROM known GROUP BY customer"""


def test_from_a_script_to_production(site, open_page):
    site.add_people("dana", "rita", "olga")
    (site.folder / "orders.csv").write_text(ORDERS)
    site.tagloom("load", "orders.csv", "crm.orders", "--as", "olga")
    site.start()
    dana, rita, olga = (open_page(site) for _ in range(3))
    for page, name in ((dana, "dana"), (rita, "rita"), (olga, "olga")):
        pages.sign_in(page, name)
    olga.goto("/p/crm/data/orders/grants/")
    button(olga, "Make discoverable").click()
    make_the_project(rita)
    write_the_node(dana)
    ask_for_the_table(dana, olga)
    pass_the_review(dana, rita)
    link(dana, "Go to Releases").click()
    button(dana, "Publish to production").click()
    expect(dana.get_by_text("Published to production, in this order: shop.totals.")).to_be_visible()
    see_the_night(site, dana)
    assert "Traceback" not in site.log


def make_the_project(page):
    page.goto("/projects/new/")
    page.get_by_label("Name").fill("Shop")
    page.get_by_label("Mode").select_option("dev_prod")
    page.get_by_role("main").get_by_role("button").last.click()
    link(page, "Settings").click()
    pages.pick(page, "Person", "dana")
    page.get_by_role("button", name="Add").click()
    link(page, "Code review").click()
    page.get_by_label("Every submission needs a code review").check()
    button(page, "Save").click()
    expect(page.get_by_text("The code review settings are saved.")).to_be_visible()


def write_the_node(page):
    page.goto("/p/shop_dev/sql/")
    page.get_by_role("button", name="New").first.click()
    page.get_by_label("Node Name").fill("Totals")
    button(page, "Create").click()
    expect(page.get_by_role("navigation", name="Tables")).to_contain_text("crm.orders")
    expect(page.locator("#script.ace_focus")).to_be_visible()
    page.keyboard.insert_text(SCRIPT)
    button(page, "Details and schedule").click()
    page.get_by_label("Periodic Update").check()
    page.get_by_label("Scheduled Update Time").fill("00:00")
    button(page.get_by_role("dialog"), "OK").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def start_the_checks(page):
    button(page, "Submit").click()
    page.get_by_label("Submission comments").fill("Spend by customer")
    button(page, "OK and Submit").click()


def ask_for_the_table(dana, olga):
    start_the_checks(dana)
    check = dana.get_by_role("group", name="Permission Check")
    expect(check.get_by_role("row", name="crm.orders").first).to_contain_text("Failed")
    button(check, "Request Permission").click()
    dana.get_by_label("Reason").fill("Nightly spend")
    button(dana, "Send Request").click()
    button(dana.get_by_role("dialog"), "Close").click()
    olga.goto("/inbox/")
    olga.get_by_role("link", name="crm.orders").click()
    olga.get_by_role("button", name="Decide").click()
    button(olga, "Approve").click()
    expect(olga.get_by_role("row", name="crm.orders")).to_contain_text("Approved")


def pass_the_review(dana, rita):
    start_the_checks(dana)
    expect(dana.get_by_role("group", name="Code Review")).to_contain_text("one of: rita")
    rita.goto("/inbox/")
    rita.get_by_role("link", name="dana asks for a code review").click()
    expect(rita.get_by_role("main")).to_contain_text("sum(amount) AS total")
    button(rita, "Approve").click()
    expect(rita.get_by_text("You have approved this change.")).to_be_visible()
    link(dana, "Open the review").click()
    button(dana, "Continue the submission").click()
    button(dana, "OK and Submit").click()
    expect(dana.get_by_role("dialog")).to_contain_text("Submitted to development as revision 1.")


def see_the_night(site, page):
    # As if it had been published yesterday, since publishing starts nothing for the past.
    earlier = "datetime(scheduled_until, '-1 day')"
    site.query(f"UPDATE scheduling_job SET scheduled_until = {earlier}, next_run_at = {earlier}")
    runs = "SELECT trigger, state FROM scheduling_run"
    wait_for(lambda: site.query(runs) == [("schedule", "succeeded")], "the scheduled run")
    page.goto("/p/shop/jobs/totals/runs/")
    expect(page.get_by_role("row", name="Succeeded")).to_be_visible()
    page.goto("/p/shop/data/spend/")
    assert sorted(map(pages.cells, pages.grid_rows(page).all())) == [["1", "12"], ["2", "28"]]
    link(page, "Lineage").click()
    page.get_by_role("region", name="shop.spend").get_by_role("link", name="total integer").click()
    expect(page.get_by_role("table", name="Steps of the path")).to_contain_text("amount in crm.orders")
