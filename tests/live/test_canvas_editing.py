"""The canvas's everyday gestures, on the demo's own."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.live import pages
from tests.live.pages import button, link
from tests.live.studio import Studio

CANVAS = "/p/demo/etl/sales_reports/"
DASHED = re.compile(r"\d")


@pytest.fixture
def studio(demo, open_page):
    demo.query("DELETE FROM scheduling_draft")
    pages.sign_in(page := open_page(demo, permissions=["clipboard-read", "clipboard-write"]))
    page.goto(f"{CANVAS}edit/")
    expect(page.locator(".x6-node")).to_have_count(7)
    return Studio(page)


def draft(demo):
    [(data,)] = demo.query("SELECT data FROM scheduling_draft")
    return json.loads(data)


def nodes(demo):
    return {node["id"]: node for node in draft(demo)["nodes"]}


def test_a_renaming_carries_down_and_one_undo_takes_it_all_back(studio, demo):
    studio.choose("dated")
    studio.type("Field name", "sold on")
    expect(studio.node("daily")).to_contain_text("sold on")
    studio.saved()
    assert nodes(demo)["daily_out"]["accelerate"] == ["sold on"]
    button(studio.page, "Undo").click()
    expect(studio.node("daily")).not_to_contain_text("sold on")
    expect(studio.panel.get_by_label("Field name")).to_have_value("day")
    button(studio.page, "Redo").click()
    expect(studio.node("daily")).to_contain_text("sold on")


def test_a_broken_formula_is_marked_in_place_dashes_its_line_and_stops_publishing(studio):
    studio.choose("dated")
    studio.write_code("CAST(ordred_at AS DATE)")
    expect(studio.node("dated")).to_contain_text("ordred_at")
    expect(studio.panel.locator(".fault")).to_be_visible()
    expect(studio.line("dated", "daily")).to_have_attribute("stroke-dasharray", DASHED)
    expect(studio.line("sold", "dated")).to_have_attribute("stroke-dasharray", "none")
    button(studio.page, "Save").click()
    expect(studio.page.locator("#banner")).to_contain_text("This cannot be published. Formula: ")
    studio.write_code("")
    pages.complete(studio.page, "ordere", "ordered_at")
    expect(studio.line("dated", "daily")).to_have_attribute("stroke-dasharray", "none")


def test_several_nodes_are_chosen_copied_pasted_and_deleted(studio, demo):
    keyboard = studio.page.keyboard
    first, last = (studio.node(id).bounding_box() for id in ("orders", "sold"))
    keyboard.down("Shift")
    studio.drag((first["x"] - 10, first["y"] - 15), (last["x"] + last["width"] - 20, last["y"] + 20))
    keyboard.up("Shift")
    expect(studio.panel).to_contain_text("2 items chosen")
    keyboard.press("Control+c")
    keyboard.press("Control+v")
    expect(studio.line("orders_2", "sold_2")).to_be_attached()
    studio.saved()
    assert nodes(demo)["sold_2"]["filter"] == nodes(demo)["sold"]["filter"]
    keyboard.press("Delete")
    expect(studio.page.locator(".x6-node")).to_have_count(7)
    keyboard.press("Control+z")
    expect(studio.page.locator(".x6-node")).to_have_count(9)


def test_a_node_is_added_set_up_and_previewed_by_keyboard_alone(studio):
    keyboard = studio.page.keyboard
    studio.sheet.focus()
    keyboard.press("ArrowRight")
    studio.shows("ordered_at")
    keyboard.press("/")
    keyboard.type("sample")
    keyboard.press("Enter")
    expect(studio.line("orders", "sample_1")).to_be_attached()
    studio.saved()
    keyboard.press("Enter")
    keyboard.type("12")
    studio.shows("12 rows")
    keyboard.press("Escape")
    expect(studio.sheet).to_be_focused()


def test_a_query_follows_a_node_that_is_put_into_its_line_and_taken_out_again(studio, demo):
    studio.drop("Remove duplicates", studio.middle(studio.line("sold", "ranked")))
    studio.saved()
    assert "FROM dedupe_1 " in nodes(demo)["ranked"]["sql"]
    button(studio.panel, "Delete").click()
    studio.saved()
    assert "FROM sold " in nodes(demo)["ranked"]["sql"]


def test_a_line_is_clicked_and_deleted(studio):
    studio.page.mouse.click(*studio.middle(studio.line("dated", "daily")))
    expect(studio.panel).to_contain_text("From Formula to Group")
    studio.page.keyboard.press("Delete")
    expect(studio.node("daily")).to_contain_text("Connect an input")


def test_a_window_needs_no_order(studio):
    studio.choose("sold")
    button(studio.page, "Window").click()
    studio.saved()
    studio.select("Function", "row_number")
    studio.type("Name", "position")
    studio.shows("position")


def test_back_opens_the_draft_as_it_was_left(studio):
    studio.choose("sold")
    studio.type("Node name", "Only sales")
    studio.saved()
    link(studio.page, "Smart ETL").click()
    studio.page.go_back()
    expect(studio.node("sold")).to_contain_text("Only sales")


def test_moves_and_notes_are_there_on_return(studio, demo):
    studio.drag(studio.middle(studio.node("orders")), studio.at(12, 85))
    button(studio.page, "Add a note").click()
    studio.page.keyboard.type("<b>Ask finance</b>")
    studio.saved()
    moved = nodes(demo)["orders"]["position"]
    studio.page.reload()
    expect(studio.sheet).to_contain_text("<b>Ask finance</b>")
    button(studio.page, "Tidy the layout").click()
    studio.saved()
    assert nodes(demo)["orders"]["position"][1] == nodes(demo)["sold"]["position"][1] < moved[1]


def test_a_value_that_fails_marks_its_node_in_a_preview_and_in_a_run(studio, demo):
    studio.choose("dated")
    row = studio.row("formula", 2)
    studio.type("Field name", "amount", row)
    studio.write_code("CAST(channel AS DECIMAL(18, 2))")
    expect(studio.node("dated").locator(".broken")).to_contain_text(re.compile("web|app|store"))
    button(studio.page, "Save and Run").click()
    expect(studio.page.locator("#banner")).to_contain_text("failed, and no output changed")
    expect(studio.node("sold")).to_contain_text("rows")

    studio.page.goto(f"{CANVAS}compare/?number=2")
    studio.choose("dated")
    expect(studio.node("dated")).to_contain_text("Changed")
    expect(studio.panel.locator("ins")).to_contain_text("channel")
    studio.page.goto("/p/demo/jobs/sales_reports/revisions/?number=1")
    studio.page.once("dialog", lambda question: question.accept())
    button(studio.page, "Roll back to this").click()
    expect(studio.page.get_by_role("heading", name="Revision 3")).to_be_visible()


def test_an_outputs_comments_are_edited_and_its_schema_change_is_shown_first(studio, demo):
    studio.choose("ranked_out")
    button(studio.panel, "Edit Comment").click()
    studio.page.get_by_label("Comment of place").fill("1 is the best")
    button(studio.page, "OK").click()
    studio.choose("ranked")
    studio.write_code("SELECT product, 1 AS place FROM sold")
    button(studio.page, "Save").click()
    expect(studio.page.get_by_role("dialog")).to_contain_text("Removed: revenue")
    button(studio.page, "Cancel").click()
    assert nodes(demo)["ranked_out"]["comments"] == {"place": "1 is the best"}


def test_the_published_canvas_is_read_only_and_has_profiles(studio):
    link(studio.page, "Sales reports").click()
    studio.choose("sold")
    expect(studio.panel.get_by_label("Field", exact=True)).to_be_disabled()
    studio.page.keyboard.press("Delete")
    studio.page.get_by_role("tab", name="Profiles").click()
    expect(studio.preview.locator("tl-chart")).to_have_count(8)
    expect(studio.page.locator(".x6-node")).to_have_count(7)
