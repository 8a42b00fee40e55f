"""From a PostgreSQL table to a MariaDB table each night, all set up in the browser."""

from datetime import date, timedelta

from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.site import wait_for
from tests.servers import PASSWORD, USER

NIGHT = date(2025, 7, 4)


def test_a_synced_table_feeds_an_offline_dataset_that_is_delivered(site, open_page, postgresql, mariadb):
    shop, crm, day = postgresql.new_database(), mariadb.new_database(), NIGHT - timedelta(1)
    shop.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, customer_id bigint, placed timestamptz, amount dec(9,2))",
        "COMMENT ON COLUMN orders.amount IS 'With tax'",
        f"INSERT INTO orders VALUES (1, 7, '{day}', 2.5), (2, 7, '{day} 11:00Z', 4), (3, 8, '{day}', 1)",
    )
    site.start()
    pages.choose_password(page := open_page(site, timezone_id="UTC"), site.welcome_link())
    page.goto("/projects/new/")
    page.get_by_label("Name").fill("Retail")
    page.get_by_label("Name").press("Enter")
    page.wait_for_url("**/p/retail/")

    connect(page, "Shop", shop)
    button(page, "Columns of orders").click()
    expect(page.get_by_role("dialog")).to_contain_text("With tax")
    button(page, "Close").click()
    page.get_by_role("checkbox", name="orders").check()
    grant(page, "read")
    connect(page, "Crm", crm)
    grant(page, "create")

    define_sync(page)
    define_dataset(page)
    define_delivery(page)
    # As if all had been published on the eve, since publishing starts nothing for the past.
    site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", *[f"{NIGHT} 00:00:00"] * 2)
    ended = "SELECT state, error FROM scheduling_run WHERE finished_at IS NOT NULL"
    wait_for(lambda: len(found := site.query(ended)) == 3 or "failed" in dict(found), "the night's runs")
    assert site.query(ended) == [("succeeded", "")] * 3
    assert [row[:2] for row in crm.execute("SELECT * FROM activity ORDER BY 1")] == [(7, 6.5), (8, 1)]
    page.reload()
    expect(page.get_by_role("table", name="Latest runs")).to_contain_text("Succeeded")
    assert "Traceback" not in site.log


def connect(page, name, server):
    page.goto("/management/connections/")
    link(page, "New connection").click()
    page.get_by_label("Kind").select_option(server.engine)
    typed = {"Name": name, "Host": "127.0.0.1", "Port": str(server.port), "Database": server.database}
    for label, text in (typed | {"Username": USER, "Password": PASSWORD}).items():
        page.get_by_label(label, exact=True).fill(text)
    pages.pick(page, "Time zone", "Europe/London")
    page.get_by_label("Allow deliveries").set_checked(server.engine == "mysql")
    button(page, "Save").click()
    button(page, "Test the connection").click()
    expect(page.get_by_text("Connected to")).to_be_visible()


def grant(page, right):
    pages.pick(page, "Project", "Retail")
    page.get_by_label("May").select_option(right)
    button(page, "Grant").click()
    expect(page.get_by_text("Retail has the grant.")).to_be_visible()


def publish_nightly(page, name):
    page.get_by_label("Periodic Update").check()
    page.get_by_label("Scheduled Update Time").fill("02:00")
    page.get_by_label("End date").fill(str(NIGHT - timedelta(1)))
    button(page, "Save and Publish").click()
    expect(page.get_by_text(f"{name} is published.")).to_be_visible()


def define_sync(page):
    page.goto("/p/retail/")
    link(page, "Sync & Delivery").click()
    link(page, "New Sync").click()
    page.get_by_label("Sync Name").fill("Orders")
    pages.pick(page, "Source Table", "orders")
    expect(page.get_by_role("checkbox", name="amount")).to_be_checked()
    page.get_by_label("Incremental").check()
    page.get_by_label("Cursor column").select_option("placed")
    button(page, "Data Preview").click()
    expect(pages.grid_rows(page)).to_have_count(3)
    publish_nightly(page, "Orders")


def define_dataset(page):
    page.goto("/p/retail/offline-datasets/new-form/")
    page.get_by_label("Dataset Name").fill("Activity")
    pages.choose_source(page, "Orders")
    pages.add_metrics(page, "amount", "Sum")
    publish_nightly(page, "Activity")


def define_delivery(page):
    page.goto("/p/retail/deliveries/")
    link(page, "New Delivery").click()
    page.get_by_label("Delivery Name").fill("To the CRM")
    pages.pick(page, "Dataset, tag or audience", "Activity")
    expect(page.locator(".ts-control .item", has_text="customer_id")).to_be_visible()
    pages.pick(page, "Destination Table", "Crm")
    expect(page.get_by_label("Name of the new table")).to_have_value("activity")
    button(page, "Data Preview").click()
    expect(page.locator("#preview")).to_contain_text("The first run will create")
    publish_nightly(page, "To the CRM")
