"""An administrator sets Spark up in the browser, and a real worker uses it."""

from playwright.sync_api import expect

from tests.live import pages
from tests.live.conftest import browser, open_page, site  # noqa: F401 - fixtures
from tests.live.pages import button, link
from tests.on_spark.server import Relay
from tests.workshop import canvas

BACKWARDS = {"id": "turn", "op": "formula", "columns": {"back": "reverse(region)"}}


def test_from_a_new_source_to_a_run_that_outlasts_an_outage(site, open_page, starting):  # noqa: F811
    site.define(canvas(), canvas(BACKWARDS, into="turned", code="turn"))
    site.start()
    page, relay = open_page(site), Relay(starting())
    pages.choose_password(page, site.welcome_link())
    page.goto("/management/compute-sources/")
    link(page, "Add the first").click()
    page.get_by_label("Name").fill("Lake")
    page.get_by_label("Code").fill("lake")
    page.get_by_label("Spark Connect address").fill(relay.url)
    button(page, "Save").click()
    button(page, "Test the source").click()
    expect(page.get_by_role("status")).to_contain_text("lake cannot be reached")
    pages.pick(page, "Project", "shop")
    button(page, "Bind").click()
    expect(page.get_by_text("“reverse” cannot be used")).to_be_visible()
    source = page.url

    page.goto("/p/shop/jobs/clean/runs/")
    button(page, "Run").click()
    expect(button(page, "Start run")).to_be_visible()
    button(page, "Start run").click()
    expect(page.locator("#run-state")).to_contain_text("Failed")
    relay.open()
    button(page, "Rerun").click()
    button(page, "Rerun alone").click()
    expect(page.locator("#run-state")).to_contain_text("Succeeded", timeout=120_000)
    expect(page.get_by_text("The project is bound to a compute source.")).to_be_visible()
    page.goto(source)
    button(page, "Test the source").click(timeout=120_000)
    expect(page.get_by_role("status")).to_contain_text("reads and writes the data folder", timeout=120_000)
    relay.cut()
