import json

import pytest

from scheduling import jobs
from tags.offline.editors.form import FormEditor
from tests.workshop import SPEND, activity, definition

NEW, EDIT = "/p/shop/offline-datasets/new-form/", "/p/shop/offline-datasets/activity/edit/"
FORM = {
    "name": "Activity",
    "code": "activity",
    "owner": "owner",
    "update": "manual",
    "stamp": 0,
    "source_project": "shop",
    "source": "orders",
    "date_field": "day",
    "entity_type": "Customer",
    "entity_field": "customer",
    "business_date": "2024-03-10",
    "m0-field": "amount",
    "m0-function": "sum",
    "m0-window": "7",
    "m0-name": "spend",
}


@pytest.fixture
def post(browse, shop):
    shop.load()
    return lambda action, url=NEW, user=shop.user, **changes: browse(user, htmx=True).post(
        url, FORM | changes | {"action": action}
    )


def marked(page):
    editor = page.context["editor"]
    return [
        form.add_prefix(name)
        for form in (editor.basics, editor.form, *editor.metrics)
        for name in form.errors
    ]


def test_a_preview_needs_no_name_and_saves_nothing(post, shop):
    preview = post("preview", name="", code="").context["preview"]
    assert (preview.rows.values, preview.total) == ([(1, 7), (2, 11)], 2)
    assert not shop.project.jobs.exists()


def test_a_preview_shows_its_limit_of_rows_and_the_true_total(post, settings):
    settings.PREVIEW_ROWS = 1
    preview = post("preview").context["preview"]
    assert (preview.shown, preview.total) == (1, 2)


@pytest.mark.parametrize(
    ("changes", "wrong"),
    [
        ({"name": ""}, "name"),
        ({"code": "Activity"}, "code"),
        ({"code": "orders"}, "code"),
        ({"description": "x" * 1001}, "description"),
        ({"update": "periodic", "operations": json.dumps({"schedule": {"at": ""}})}, "operations"),
        ({"source": ""}, "source"),
        ({"date_field": "region"}, "date_format"),
        ({"date_field": "region", "date_format": "yyyy-mm"}, "date_format"),
        ({"entity_field": "day"}, "entity_field"),
        ({"entity_type": "客户"}, "entity_type"),
        ({"filter": json.dumps({"field": "amount", "op": "gt", "value": "x"})}, "filter"),
        ({"m0-field": "region"}, "m0-function"),
        ({"m0-field": "gone"}, "m0-field"),
        ({"m0-name": "a b"}, "m0-name"),
        ({"m0-window": "days"}, "m0-days"),
        ({"m0-window": "back", "m0-start": 1, "m0-end": 5}, "m0-window"),
        ({"m0-description": "x" * 129}, "m0-description"),
        ({"m4-field": "amount", "m4-function": "max", "m4-window": "1", "m4-name": "Spend"}, "m4-name"),
    ],
)
def test_a_wrong_field_is_marked_and_the_rest_is_kept(post, shop, changes, wrong):
    page = post("publish", **changes)
    assert marked(page) == [wrong]
    assert page.context["editor"].metrics[0]["window"].value() == (FORM | changes)["m0-window"]
    assert not shop.project.jobs.exists()


def test_all_the_wrong_fields_are_marked_at_once(post):
    assert marked(post("publish", name="", **{"m0-field": "region"})) == ["name", "m0-function"]


@pytest.mark.parametrize("action", ["preview", "publish"])
def test_no_wrong_field_hides_another(post, action):
    rows = [
        {"window": "days", "days": 0},
        {"name": "a b"},
        {"window": "back", "start": 1, "end": 20},
        {"field": "region", "name": "m0"},
        {"lookup": "gone"},
    ]
    usual = {"field": "amount", "function": "sum", "window": "7"}
    metrics = {
        f"m{at}-{key}": value
        for at, row in enumerate(rows)
        for key, value in (usual | {"name": f"m{at}"} | row).items()
    }
    page = post(action, code="orders", business_date="2999-01-01", entity_field="", **metrics)
    wrong = {
        "business_date",
        "entity_field",
        "m0-days",
        "m1-name",
        "m2-window",
        "m3-name",
        "m3-function",
        "m4-lookup",
    }
    assert set(marked(page)) == wrong | ({"code"} if action == "publish" else set())
    assert "Enter 1 or more." in page.text
    assert page.context["editor"].form.errors["entity_field"] == ["Choose the field that holds the ID."]


def test_discarding_an_earlier_form_opens_the_table_that_was_asked_for(shop, browse):
    asked = f"{NEW}?source=orders"
    answer = browse(shop.user, htmx=True).post(NEW, {"action": "discard"}, headers={"HX-Current-URL": asked})
    assert answer["HX-Redirect"] == asked


def test_a_preview_that_the_filter_has_emptied_says_so(post):
    preview = post("preview", filter=json.dumps({"field": "amount", "op": "gt", "value": 999})).context[
        "preview"
    ]
    assert (preview.total, preview.notes[-1]) == (0, "No row with an ID passes the filter.")


def test_the_business_date_follows_a_typed_format_until_the_user_sets_it(post, shop):
    shop.load("customer,day,amount\n1,05/03/2024,2\n", options={"types": {"day": "text"}}, code="events")
    typed = {"source": "events", "date_format": "dd/mm/yyyy", "suggested_date": "2024-03-10"}
    assert post("format", **typed).context["editor"].form["business_date"].value() == "2024-03-05"
    assert str(post("preview", **typed).context["preview"].business_date) == "2024-03-05"
    preview = post("preview", business_date="2024-06-01", **typed).context["preview"]
    assert (preview.total, preview.notes[-1]) == (0, "The latest day with data is 2024-03-05.")


@pytest.mark.parametrize(
    ("header", "expected"),
    [("n,id", "id"), ("n,客户 ID", "客户 ID"), ("id,user_id", "user_id"), ("n,order_id", "")],
)
def test_the_likeliest_id_is_preselected(post, shop, header, expected):
    shop.load(f"{header}\n1,2\n", code="events")
    assert post("source", source="events").context["editor"].form["entity_field"].value() == expected


def test_a_source_that_the_editor_may_not_read_is_named_and_kept(shop, browse, teammate):
    shop.elsewhere(shop.user, "theirs").load("customer,day,amount\n1,20240301,2\n")
    dated, wanted = {"field": "day", "format": "yyyymmdd"}, {"field": "amount", "op": "gt", "value": 1}
    job = shop.publish(activity(source="theirs.orders", date=dated, filter=wanted))
    page = browse(teammate).get(EDIT)
    assert "Its source is theirs.orders, which you may not read" in page.text
    for kept in (
        '"theirs" selected',
        '"orders" selected',
        'value="yyyymmdd"',
        "&quot;gt&quot;",
        'value="spend"',
    ):
        assert kept in page.text
    refused = browse(teammate).post(
        EDIT, FormEditor.values_of(teammate, shop.project, job) | {"action": "save"}
    )
    assert marked(refused) == ["source"]
    assert "You may not read theirs.orders" in refused.text


def test_a_preview_of_the_future_is_refused_beside_its_date(post):
    assert marked(post("preview", business_date="2999-01-01")) == ["business_date"]


@pytest.mark.parametrize(
    ("text", "partition_by", "expected"),
    [
        (
            "user_id,at,ds,zone\n1,2024-01-01,20240305,a\n",
            ["zone", "ds"],
            ("ds", "yyyymmdd", "user_id", "2024-03-05"),
        ),
        ("n,first,second\n1,2024-01-02,2024-01-03\n", ["second"], ("second", None, "", "2024-01-03")),
        ("n,at\n1,2024-01-02 10:00:00\n", [], ("at", None, "", "2024-01-02")),
    ],
)
def test_choosing_a_source_preselects_its_date_its_id_and_a_day_with_data(
    post, shop, text, partition_by, expected
):
    shop.load(text, code="events", partition_by=partition_by)
    form = post("source", source="events").context["editor"].form
    assert (
        tuple(form[name].value() for name in ("date_field", "date_format", "entity_field", "business_date"))
        == expected
    )


def test_only_readable_tables_are_offered(post, shop, outsider):
    shop.elsewhere(outsider, "theirs").load(code="secret")
    shop.elsewhere(shop.user, "mine").load(code="more")
    form = post("source", source_project="mine").context["editor"].form
    assert ([code for code, _ in form.fields["source_project"].choices], list(form.tables)) == (
        ["shop", "mine"],
        ["more"],
    )
    assert "source" in marked(post("preview", source_project="theirs", source="secret"))


@pytest.mark.parametrize(
    "window", [1, 90, "all", {"from": 59, "to": 30}, {"this": "week"}, {"previous": "quarter"}]
)
def test_opening_and_publishing_a_definition_changes_nothing(shop, browse, window):
    shop.load()
    tests = [
        {"field": "customer", "op": "in", "value": [9007199254740993]},
        {"field": "region", "op": "not_empty"},
    ]
    job = shop.publish(
        activity(metrics=[SPEND | {"window": window}], filter={"any": tests}, schedule={"at": "03:15"})
    )
    answer = browse(shop.user).post(
        EDIT, FormEditor.values_of(shop.user, shop.project, job) | {"action": "publish"}
    )
    assert (answer.status_code, job.revisions.count()) == (302, 1)


def test_without_a_date_the_metrics_cover_the_whole_table(post):
    assert post("preview", date_field="").context["preview"].rows.values == [(1, 12), (2, 28)]


def test_what_was_typed_is_there_on_return_until_it_is_saved(post, browse, shop, teammate):
    post("", name="Half done", code="Not valid")
    assert 'value="Not valid"' in browse(shop.user).get(NEW).text
    assert "Half done" not in browse(teammate).get(NEW).text
    assert post("save")["HX-Redirect"] == EDIT
    assert "restored" not in browse(shop.user).get(NEW).context


def test_a_conflict_shows_the_difference_and_overwrites_only_when_asked(post, shop, teammate):
    post("save")
    jobs.save_draft(teammate, shop.project, definition(activity(name="Theirs")), stamp=1)
    page = post("publish", EDIT, stamp=1, name="Mine")
    assert ("-", "name: Theirs") in page.context["lines"]
    assert shop.job().draft.definition.name == "Theirs"
    post("overwrite", EDIT, stamp=1, their_stamp=2, name="Mine")
    assert shop.job().draft.definition.name == "Mine"


def test_one_click_makes_one_tag_with_a_free_code(shop, browse):
    shop.load()
    shop.publish(activity(metrics=[SPEND | {"name": "orders"}, SPEND | {"name": "消费"}]))

    def click(metric):
        return browse(shop.user).post("/p/shop/offline-datasets/activity/tag/", {"metric": metric}).url

    assert [click(name) for name in ("orders", "orders", "消费")] == [
        f"/p/shop/tags/{c}/" for c in ("orders_2", "orders_2", "activity_tag")
    ]
