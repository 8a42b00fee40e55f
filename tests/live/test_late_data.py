"""Late rows, with a real worker and beat."""

import json

from playwright.sync_api import expect

from tests.live import pages
from tests.live.site import wait_for
from tests.workshop import ORDERS, activity, tag


def test_rows_loaded_while_no_server_ran_are_repaired_by_a_click_or_automatically(site, open_page):
    objects = [activity(), tag(), activity(code="eager", data={"repair": "automatic"})]
    (site.folder / "defs.yaml").write_text(json.dumps({"project": "shop", "objects": objects}))
    (site.folder / "orders.csv").write_text(ORDERS)
    (site.folder / "late.csv").write_text("customer,day,amount,region\n1,2024-03-08,100,east\n")
    site.tagloom("load", "orders.csv", "shop.orders")
    site.tagloom("apply", "defs.yaml")
    for code in ("activity", "eager"):
        site.tagloom("run", f"shop.{code}", "--date", "2024-03-10")
    site.tagloom("load", "late.csv", "shop.orders", "--append")

    def repaired():
        return len(site.query("SELECT 1 FROM scheduling_run WHERE backfill_id AND state = 'succeeded'"))

    site.start()
    page = open_page(site)
    pages.choose_password(page, site.welcome_link())
    wait_for(repaired, "the automatic repair")
    page.goto("/p/shop/tags/spend/")
    expect(page.locator("#stale-warning")).to_contain_text("arrived or changed for 2024-03-08")
    page.get_by_role("button", name="Repair").click()
    wait_for(lambda: repaired() == 2, "the repair")
    page.goto("/p/shop/late-data/")
    expect(page.get_by_text("No result is stale")).to_be_visible()
    for code in ("activity", "eager"):
        assert site.tagloom("export", f"shop.{code}").stdout == "customer,spend\n1,107\n2,11\n"
    assert "Traceback" not in site.log
