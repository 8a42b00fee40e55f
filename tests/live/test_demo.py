"""The demo shop, and the form's controls that only a browser can work."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, grid_rows, link

NEW = "/p/demo/offline-datasets/new-form/"


@pytest.fixture
def page(demo, open_page):
    demo.query("DELETE FROM scheduling_unsavedform")
    pages.sign_in(page := open_page(demo))
    return page


def new_form(page, name):
    page.goto(f"{NEW}?source=orders")
    page.get_by_label("Dataset Name").fill(name)
    page.get_by_label("Statistical Field").select_option("plan")
    return page.get_by_role("group", name="Metric", exact=True)


def published(demo, code):
    [(data,)] = demo.query("SELECT data FROM scheduling_revision WHERE data ->> 'code' = ?", code)
    return json.loads(data)


def test_the_demo_has_finished_runs_and_a_tag_with_names(page):
    expect(page.get_by_role("row", name="Succeeded")).to_have_count(8)
    link(page, "Tags").click()
    link(page, "Membership plan").click()
    expect(page.get_by_role("listitem").filter(has_text="Premium")).to_have_count(1)
    expect(grid_rows(page).first).to_contain_text(re.compile("Basic|Plus|Premium"))


def test_functions_value_type_and_name_follow_the_field(page):
    metric = new_form(page, "Following")
    metric.get_by_label("Statistical Function").select_option("avg")
    expect(metric.get_by_label("Value Type")).to_have_text("float")
    expect(metric.get_by_label("Metric Name")).to_have_value("plan_avg_7d")
    expect(button(metric, "Configure Code Value")).to_be_disabled()
    metric.get_by_label("Metric Name").fill("mine")
    metric.get_by_label("Statistical Field").select_option("product")
    offered = metric.get_by_label("Statistical Function").locator("option:not([hidden])")
    expect(offered).to_have_text(["Count", "Distinct count", "Max", "Min"])
    expect(metric.get_by_label("Metric Name")).to_have_value("mine")


def test_a_lookup_table_is_made_by_batch_input_and_ok_jumps_to_the_first_bad_row(page, demo):
    metric = new_form(page, "Levels")
    metric.get_by_label("Statistical Function").select_option("max")
    button(metric, "Configure Code Value").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Reference Table").check()
    dialog.get_by_label("Lookup Table Name").fill("Metals")
    dialog.get_by_text("Batch Input", exact=True).click()
    dialog.get_by_label("Batch Input Code Information").fill("1:Bronze\n2:Silver\n2:Gold\nx:Tin")
    button(dialog, "Click To Detect").click()
    expect(dialog.get_by_label("Code Name 4")).to_have_value("Tin")
    button(dialog, "OK").click()
    expect(dialog.get_by_label("Code Value 3")).to_be_focused()
    dialog.get_by_label("Code Value 3").fill("3")
    button(dialog, "Delete row 4").click()
    expect(dialog.get_by_label("Code Name 4")).to_have_count(0)
    button(dialog, "OK").click()
    expect(metric).to_contain_text("Metals")
    button(page, "Data Preview").click()
    expect(grid_rows(page).first).to_contain_text(re.compile("Bronze|Silver|Gold"))


def test_nested_conditions_take_suggestions_and_show_an_error_beside_their_line(page, demo):
    new_form(page, "Nested")
    pages.add_condition(page, "channel", "One of")
    page.get_by_role("combobox", name="Value", exact=True).last.click()
    for channel in ("app", "web"):
        page.get_by_role("option", name=channel).click()
    page.keyboard.press("Escape")
    button(page, "+ Add Group").click()
    group = page.locator(".condition-group .condition-group")
    group.get_by_label("Field", exact=True).select_option("amount")
    group.get_by_label("Operator").select_option(label="In range")
    group.get_by_label("From").fill("5")
    group.get_by_label("To", exact=True).fill("lots")
    pages.add_condition(group, "ordered_at", "Earlier than")
    group.get_by_label("Value is a").select_option(label="Macro")
    button(page, "Save and Publish").click()
    expect(group.locator(".condition-line", has_text="“lots” is not a number")).to_be_visible()
    group.get_by_label("To", exact=True).fill("9.50")
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Nested is published.")).to_be_visible()
    either = [
        {"field": "amount", "op": "between", "value": [5, "9.50"]},
        {"field": "ordered_at", "op": "lt", "value": "${bizdate}"},
    ]
    channels = {"field": "channel", "op": "in", "value": ["app", "web"]}
    assert published(demo, "nested")["filter"] == {"all": [channels, {"any": either}]}


def test_leaving_the_form_loses_nothing(page):
    new_form(page, "Half done")
    with page.expect_response(lambda answer: "Later" in (answer.request.post_data or "")):
        page.get_by_label("Metric Description").fill("Later")
    link(page, "Tags").click()
    page.goto(NEW)
    expect(page.get_by_label("Dataset Name")).to_have_value("Half done")
    expect(page.get_by_label("Metric Description")).to_have_value("Later")
    button(page, "Discard them").click()
    expect(page.get_by_label("Dataset Name")).to_have_value("")


def test_the_second_to_save_a_draft_gets_a_conflict(page, demo, open_page):
    pages.sign_in(other := open_page(demo))
    for each, text in ((page, "Mine"), (other, "Theirs")):
        each.goto("/p/demo/offline-datasets/customer_activity/edit/")
        each.get_by_label("Description", exact=True).fill(text)
    button(other, "Save Draft").click()
    expect(other.get_by_text("The draft is saved.")).to_be_visible()
    button(page, "Save Draft").click()
    expect(page.get_by_role("alert")).to_contain_text("description: Theirs")
    expect(page.get_by_label("Description", exact=True)).to_have_value("Mine")


def test_the_grid_sorts_and_pages_in_place(page):
    page.goto("/p/demo/data/orders/")
    link(page, "quantity").click()
    expect(grid_rows(page).first.get_by_role("cell").nth(4)).to_have_text("-1")
    link(page, "Last").click()
    expect(grid_rows(page).last.get_by_role("cell").nth(4)).to_have_text("3")
    page.reload()
    expect(link(page, "First")).to_be_visible()


def test_a_slow_press_cancels_a_run_and_the_page_follows_a_run_to_its_end(page, demo):
    def reopen():
        # A heartbeat from the future keeps the sweep away.
        times = "started_at = '2999-01-01', heartbeat_at = '2999-01-01'"
        demo.query(f"UPDATE scheduling_run SET state = 'running', {times} WHERE id = 1")
        page.goto("/p/demo/runs/1/")

    reopen()
    button(page, "Cancel run").click(delay=1500)
    expect(page.locator("#run-state")).to_contain_text("Cancelled")
    reopen()
    demo.query("UPDATE scheduling_run SET state = 'succeeded', steps = '{}' WHERE id = 1")
    expect(link(page, "See the result")).to_be_visible()
    expect(button(page, "Cancel run")).to_have_count(0)


def upload(page, name, content):
    page.goto("/p/demo/uploads/")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    expect(button(page, "Load")).to_be_visible()


def test_a_slow_press_cancels_a_load(page, demo):
    upload(page, "slow.csv", b"n\n1\n")
    demo.query(
        "UPDATE catalog_upload SET state = 'working', loading = 1, heartbeat_at = '2999-01-01' "
        "WHERE filename = 'slow.csv'"
    )
    page.reload()
    button(page, "Cancel").click(delay=1500)
    expect(page.get_by_text("slow.csv was discarded")).to_be_visible()


def test_back_after_a_load_shows_a_page(page):
    upload(page, "back.csv", b"n\n1\n")
    button(page, "Load").click()
    page.wait_for_url("**/data/back/")
    page.go_back()
    expect(page.get_by_role("banner")).to_be_visible()


def test_suggestions_follow_a_typed_date_format_and_an_odd_field_name(page):
    upload(page, "odd.csv", b"id,day,<b>amt</b>\n1,05032024,2\n")
    button(page, "Load").click()
    page.wait_for_url("**/data/odd/")
    page.goto(f"{NEW}?source=odd")
    page.get_by_label("Date Partition").select_option("day")
    pages.pick(page, "Partition Field Format", "ddmmyyyy")
    expect(page.get_by_label("Business date")).to_have_value("2024-03-05")
    page.get_by_label("Statistical Field").select_option("<b>amt</b>")
    expect(page.get_by_label("Metric Name")).to_have_value("amt_count_7d")
    button(page, "Data Preview").click()
    expect(page.locator("#preview")).to_contain_text("1 row for 2024-03-05")


def test_a_tags_value_is_followed_back_to_its_source_by_keyboard(page):
    page.goto("/p/demo/tags/spend_30d/")
    link(page, "Lineage").click()
    value = page.get_by_role("region", name="demo.spend_30d").get_by_role("link", name="value")
    value.press("Enter")
    expect(page.get_by_role("table", name="Steps of the path")).to_contain_text("amount in demo.orders")
    expect(page.locator("tl-lineage .flows")).to_have_count(3)
    expect(value).to_be_focused()
    page.get_by_role("region", name="demo.orders").get_by_role("link", name="more downstream").press("Enter")
    expect(page.get_by_role("region", name="demo.top_products")).to_be_visible()
    expect(page.get_by_role("region", name="demo.orders")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_a_sql_node_is_written_mended_tried_and_published(demo, page):
    link(page, "SQL").click()
    button(page, "New SQL node").click()
    page.get_by_label("Node Name").fill("By channel")
    button(page, "Create").click()
    expect(page.locator("#script.ace_focus")).to_be_visible()
    page.keyboard.insert_text("create table channels as select chanel, count(*) from orders group by 1")
    page.get_by_role("button", name="Line 1: There is no field “chanel”").click()
    pages.complete(page, "chann", re.compile(r"channel\s*text"))
    expect(page.locator(".fault")).to_have_count(0)
    button(page, "Format").click()
    expect(page.locator("#script .ace_line", has_text="GROUP BY 1")).to_have_text("GROUP BY 1")
    button(page, "Start a trial run").click()
    expect(page.get_by_role("region", name="Line 1: CREATE TABLE channels")).to_contain_text("Would succeed")
    button(page, "Save and Publish").click()
    expect(page.get_by_text("Saved and published as revision 1.")).to_be_visible()
    assert published(demo, "by_channel")["sql"].startswith("CREATE TABLE channels AS\nSELECT channel,")
