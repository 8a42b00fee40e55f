import pytest

from tests.workshop import SPEND, activity, tag
from workbench.catalog import lookups
from workbench.engine.errors import Invalid
from workbench.engine.types import BOOLEAN, INTEGER, TEXT

DIALOG = "/p/shop/lookups/choose-table/?type=integer"
FORM = {
    "configured": "yes",
    "name": "Levels",
    "source": "manual",
    "type": "integer",
    "stamp": 0,
    "action": "save",
}


def places(pairs, type):
    with pytest.raises(Invalid) as raised:
        lookups.checked_pairs(pairs, type)
    return [finding.place[1:] for finding in raised.value.findings]


def test_batch_input_splits_each_line_at_its_first_colon():
    assert lookups.split_batch(" 1 : One\n\n2：二\n3:at 10:30\n4") == [
        ("1", "One"),
        ("2", "二"),
        ("3", "at 10:30"),
        ("4", ""),
    ]


def test_codes_are_values_of_the_type():
    assert lookups.checked_pairs([("01", "a"), ("2.0", "b")], INTEGER) == [("1", "a"), ("2", "b")]
    assert lookups.checked_pairs([("01", "a"), ("1", "b")], TEXT) == [("01", "a"), ("1", "b")]
    assert places([("1", "a"), ("01", "b"), ("x", "c"), ("1.5", "a"), ("4", " ")], INTEGER) == [
        (1, 0),
        (2, 0),
        (3, 0),
        (3, 1),
        (4, 1),
    ]
    assert places([("TRUE", "a"), ("yes", "b")], BOOLEAN) == [(1, 0)]


def test_a_table_has_at_most_500_pairs():
    pairs = [(str(n), f"n{n}") for n in range(501)]
    assert len(lookups.checked_pairs(pairs[:500], INTEGER)) == 500
    assert places(pairs, INTEGER) == [()]


@pytest.mark.parametrize(
    ("action", "rows"),
    [
        ("detect", [("1", "a"), ("2", "b")]),
        ("purge", []),
        ("delete:0", [("", "")]),
        ("add", [("1", "a"), ("", ""), ("", "")]),
    ],
)
def test_the_editors_buttons_change_its_rows_and_save_nothing(browse, shop, action, rows):
    data = FORM | {"action": action, "value": ["1", ""], "label": ["a", ""], "batch": "2:b"}
    form = browse(shop.user).post(DIALOG, data).context["form"]
    assert ([row.texts for row in form.rows], form["name"].value()) == (rows, "Levels")
    assert not shop.project.lookup_tables.exists()


def test_ok_goes_to_the_first_bad_row(browse, shop):
    form = (
        browse(shop.user)
        .post(DIALOG, FORM | {"value": ["1", "2", "x"], "label": ["a", "a", "c"]})
        .context["form"]
    )
    assert [row.focus for row in form.rows] == [None, 1, None]
    assert "also in row 1" in form.rows[1].errors[1]


def test_names_show_in_the_grids_and_charts_of_a_metric_and_its_tag(browse, shop):
    client = browse(shop.user)
    assert "lookup-chosen" in client.post(DIALOG, FORM | {"value": ["7"], "label": ["Lucky"]}).text
    code = shop.project.lookup_tables.get().code
    shop.build()
    shop.publish(activity(metrics=[SPEND | {"lookup": code}]))
    assert 'Lucky <span class="code">7' in client.get("/p/shop/offline-datasets/activity/").text
    assert client.get("/p/shop/tags/spend/").context["chart"].bars == [("Lucky", 1), ("11", 1)]
    assert "cannot be deleted" in client.post(f"/p/shop/lookups/{code}/delete/", follow=True).text
    with pytest.raises(Invalid, match="names integer values, and these are text"):
        shop.publish(activity(metrics=[SPEND | {"function": "max", "field": "region", "lookup": code}]))
    assert shop.job("spend").published.data == tag(owner="owner")


def test_two_people_saving_one_table_get_a_conflict(browse, shop):
    client, data = browse(shop.user), FORM | {"value": ["1"], "label": ["a"]}
    client.post(DIALOG, data)
    client.post(DIALOG, data | {"table": "levels", "stamp": 1, "label": ["b"]})
    assert (
        "Someone else saved"
        in client.post(DIALOG, data | {"table": "levels", "stamp": 1, "label": ["c"]}).text
    )
    assert shop.project.lookup_tables.get().labels == {"1": "b"}
