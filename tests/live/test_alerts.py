"""Alerts, from a real beat and worker to servers on loopback."""

import json
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.live import pages
from tests.live.site import wait_for
from tests.scheduling.alerts.receivers import mail_server, verified, web_server
from tests.workshop import ORDERS, activity


def add_webhook(page, address):
    page.goto("/management/webhooks/")
    pages.link(page, "New webhook").click()
    page.get_by_label("Name").fill("Pager")
    page.get_by_label("Address").fill(address)
    page.get_by_role("combobox", name="Projects that may use it").first.click()
    page.locator(".ts-dropdown").get_by_role("option", name="shop").click()
    page.keyboard.press("Escape")
    pages.button(page, "Save").click()
    secret = page.get_by_label("Secret").input_value()
    pages.link(page, "I have copied it").click()
    return secret


def test_a_scheduled_failure_reaches_the_bell_the_mailbox_and_the_webhook(site, open_page):
    (site.folder / "orders.csv").write_text(ORDERS)
    site.tagloom("load", "orders.csv", "shop.orders")
    site.query("UPDATE projects_user SET email = 'admin@example.test' WHERE username = 'admin'")
    with mail_server() as mailbox, web_server() as receiver:
        site.env["TAGLOOM_EMAIL_URL"] = f"smtp://127.0.0.1:{mailbox.port}"
        site.start()
        pages.choose_password(page := open_page(site), site.welcome_link())
        secret = add_webhook(page, receiver.url)
        pages.button(page, "Send a test").click()
        expect(page.locator("#recent")).to_contain_text("Sent")

        due = datetime.now(UTC).replace(second=0, microsecond=0)
        not_dates = {"field": "region", "format": "yyyyMMdd"}
        job = activity(date=not_dates, schedule={"at": f"{due:%H:%M}"}, alerts={"webhooks": ["pager"]})
        (site.folder / "defs.yaml").write_text(json.dumps({"project": "shop", "objects": [job]}))
        site.tagloom("apply", "defs.yaml")
        # As if it had been published a moment before its time, which spares the wait for the next minute.
        before = f"{due - timedelta(seconds=1):%F %T}"
        site.query("UPDATE scheduling_job SET scheduled_until = ?, next_run_at = ?", before, before)
        sent = "SELECT count(*) FROM alerts_delivery WHERE state = 'sent'"
        wait_for(lambda: site.query(sent) == [(3,)], "the deliveries")

    assert [verified(call, secret)["event"] for call in receiver.calls] == ["test", "failed"]
    [mail] = mailbox.mails
    assert mail["Subject"] == f"[Tagloom] shop.activity for {due - timedelta(1):%F} failed"
    page.reload()
    pages.link(page, "Alerts, 1 unread").click()
    pages.button(page, "Mark as read").click()
    expect(pages.link(page, "Alerts")).to_be_visible()
    assert {path.name for path in (site.home / "pulses").iterdir()} == {"beat", "worker"}
    assert secret not in site.log
    assert "Traceback" not in site.log
