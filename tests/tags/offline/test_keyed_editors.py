"""The Table Mapping and SQL pages."""

import json

import pytest

from tags.offline.editors import EDITORS
from tests.tags.offline.support import PEOPLE, mapping, query
from tests.workshop import definition

LIST = "/p/shop/offline-datasets/"
BASICS = {"name": "New", "code": "new", "owner": "owner", "stamp": 0, "business_date": "2024-03-10"}
MAPPED = {
    "source": "people",
    "entity_type": "customer",
    "entity_field": "id",
    "f0-field": "city",
    "f0-use": "on",
}
QUERIED = {"entity_type": "customer", "entity_field": "customer"}


@pytest.fixture
def post(browse, shop):
    shop.load(), shop.load(PEOPLE, "people")
    client = browse(shop.user, htmx=True)
    return lambda page, action, values: client.post(f"{LIST}{page}/", BASICS | values | {"action": action})


def test_choosing_a_table_finds_its_id_and_ticks_its_fields(post):
    editor = post("new-mapping", "source", {"source": "orders", "f0-field": "city", "f0-use": "on"}).context[
        "editor"
    ]
    assert (editor.form["entity_field"].value(), editor.form["date_field"].value()) == ("customer", "")
    assert [row["use"].value() for row in editor.rows] == [True] * 4


def test_a_mapping_is_previewed_and_saved_with_the_ticked_fields_and_the_id(post, shop):
    preview = post("new-mapping", "preview", MAPPED | {"f0-name": "town"}).context["preview"]
    assert [heading.name for heading in preview.rows.headings] == ["id", "town"]
    assert (preview.rows.values[0], preview.total, preview.refusal) == ((1, "Leeds"), 3, "")
    post("new-mapping", "save", MAPPED)
    assert shop.job("new").latest.data["fields"] == [{"field": "city"}, {"field": "id"}]


def test_a_clash_of_names_is_told_in_its_row(post):
    editor = post("new-mapping", "publish", MAPPED | {"f0-name": "ID"}).context["editor"]
    assert [list(row.errors) for row in editor.rows] == [["name"], [], []]


def test_a_preview_says_that_a_repeated_id_would_fail_the_run(post):
    values = QUERIED | {"sql": "SELECT customer FROM orders WHERE amount > ${least}", "parameters_least": "5"}
    page = post("new-sql", "preview", values)
    assert page.context["preview"].total == 3
    assert "A run would fail. The ID “2” in “customer” is repeated: it has 2 rows." in page.text


def test_a_query_is_checked_as_it_is_typed(post):
    def check(sql):
        editor = post("new-sql", "check", {"sql": sql}).context["editor"]
        status = json.loads(editor.status)
        marks = [(status["sql"][slice(*each["span"])], "warning" in each) for each in status["findings"]]
        return marks, editor.form["entity_field"].value()

    assert check("SELECT\r\n amont FROM orders") == ([("amont", False)], None)
    assert check("SELECT 1 FROM ordrs") == ([("ordrs", False)], None)
    assert check("SELECT day, customer FROM orders WHERE day = NULL") == ([("day = NULL", True)], "customer")


def test_a_query_that_does_not_work_can_be_a_draft_but_is_not_published(post, shop, browse):
    values = {"entity_type": "customer", "sql": "SELECT FROM WHERE"}
    assert list(post("new-sql", "publish", values).context["editor"].form.errors) == ["sql"]
    post("new-sql", "save", values)
    assert "SELECT FROM WHERE" in browse(shop.user).get(f"{LIST}new/").text


@pytest.mark.parametrize(
    "stated",
    [
        mapping(filter={"field": "city", "op": "not_empty"}),
        mapping(fields=[{"field": "consent", "name": "ok", "description": "Opted in"}, "id"]),
        query(
            sql="SELECT customer, '${a}${b}' AS said FROM orders WHERE amount = ${c}\n",
            parameters={"a": "${bizdate}", "b": "", "c": None},
            fields={"said": {"description": "Both"}},
        ),
    ],
)
def test_opening_and_saving_changes_nothing(post, shop, stated):
    stated |= {"name": "Named", "owner": "owner"}
    job = shop.publish(stated)
    editor = EDITORS[stated["method"]]
    values = editor.values_of(shop.user, shop.project, job)
    assert editor(shop.user, shop.project, job, values, "all").definition(True).same_as(definition(stated))


def test_the_page_offers_each_field_as_a_tag_and_shows_rows_only_to_readers(post, shop, browse, visitor):
    shop.publish(mapping()), shop.run("profile")
    page = browse(shop.user).get(f"{LIST}profile/")
    assert [(line.name, line.figures[1]) for line in page.context["lines"]] == [
        ("city", "Leeds"),
        ("consent", "false"),
    ]
    assert "Publish as tag: city" in page.text
    assert "Leeds" not in browse(visitor).get(f"{LIST}profile/").text
