import pytest

from etl.operators.base import GROUP_LABELS
from tests.workshop import canvas

URL = "/p/shop/etl/clean/"
BIG = {"id": "big", "op": "filter", "filter": {"field": "total", "op": "gt", "value": 6}}


def renaming(name):
    return {"id": "pick", "op": "select", "fields": [{"field": "amount", "name": name}]}


@pytest.fixture
def send(shop, browse):
    shop.load()
    shop.publish(canvas())

    def send(path, data, user=shop.user, **more):
        posted = {"definition": data, "stamp": shop.job("clean").stamp, **more}
        return browse(user).post(URL + path, posted, content_type="application/json")

    return send


def test_an_unfinished_canvas_is_kept_as_a_draft_and_only_its_affected_nodes_break(send, shop):
    status = send("draft/", canvas(BIG)).json()["status"]
    assert [(len(node["findings"]), node["blockedBy"]) for node in status.values()] == [
        (0, None),
        (1, None),
        (0, "big"),
    ]
    assert shop.job("clean").draft.definition.nodes[1].settings == {"filter": BIG["filter"]}


def test_a_renamed_field_is_carried_to_the_nodes_below(send, shop):
    before = {"fields": renaming("total")["fields"]}
    answer = send("draft/", canvas(renaming("sum"), BIG), renamed={"pick": before}).json()
    assert [(node["id"], node["settings"]["filter"]["field"]) for node in answer["carried"]] == [
        ("big", "sum")
    ]
    assert shop.job("clean").draft.definition.nodes[2].settings["filter"]["field"] == "sum"


def test_undoing_back_to_what_is_published_leaves_no_draft(send, shop):
    send("draft/", canvas(BIG))
    send("draft/", canvas(owner="owner"))
    assert not hasattr(shop.job("clean"), "draft")


@pytest.mark.parametrize("path", ["draft/", "publish/"])
def test_a_second_editor_gets_a_conflict(send, shop, teammate, path):
    opened = shop.job("clean").stamp
    send("draft/", canvas(name="Theirs"), teammate)
    answer = send(path, canvas(name="Mine"), stamp=opened)
    assert (answer.status_code, answer.json()["theirStamp"]) == (409, opened + 1)
    assert shop.job("clean").latest.definition.name == "Theirs"


def test_a_draft_cannot_be_saved_under_another_code(send, shop):
    send("draft/", canvas(code="other", name="Renamed"))
    assert list(shop.project.jobs.values_list("code", flat=True)) == ["clean"]


def test_a_schema_change_is_shown_before_it_is_published(send, shop, browse):
    log = send("publish/", canvas(renaming("total"))).json()["log"]
    assert "Removed: day" in browse(shop.user).get(log).text
    assert shop.job("clean").published.number == 1


def test_a_refusal_says_which_node_is_at_fault(send):
    [finding] = send("publish/", canvas(BIG)).json()["findings"]
    assert finding["place"][:2] == ["nodes", 1]


def test_long_integers_reach_the_page_as_text(shop, browse):
    shop.load()
    shop.publish(canvas(BIG | {"filter": {"field": "customer", "op": "eq", "value": 9007199254740993}}))
    nodes = browse(shop.user).get(f"{URL}edit/").context["config"]["document"]["nodes"]
    assert nodes[1]["settings"]["filter"]["value"] == "9007199254740993"


def test_two_revisions_are_compared_node_by_node_and_a_move_is_no_change(send, shop, browse):
    shop.publish(canvas(renaming("total"), BIG))
    moved = renaming("total") | {"position": [5, 5]}
    shop.publish(canvas(moved, BIG | {"id": "other"}))
    changes = browse(shop.user).get(f"{URL}compare/?number=3").context["config"]["changes"]
    assert {id: node["change"] for id, node in changes.items()} == {
        "raw": "",
        "pick": "",
        "big": "removed",
        "other": "added",
        "out": "changed",
    }


def test_a_renaming_that_splits_a_unions_field_is_warned_of(send):
    data = canvas(renaming("sum"), {"id": "both", "op": "union"})
    data["nodes"][2]["from"].append("raw")
    before = {"fields": [{"field": "amount"}]}
    [warning] = send("draft/", data, renamed={"pick": before}).json()["warnings"]
    assert "“both” now has that field twice" in warning


def test_a_limit_cannot_make_the_check_compute(send):
    query = {"id": "q", "op": "sql", "sql": "SELECT * FROM raw LIMIT levenshtein('a', 'b')"}
    assert "take a number" in send("draft/", canvas(query)).json()["status"]["q"]["findings"][0]["message"]


@pytest.mark.parametrize("code", ["orders", "clean", "sales"])
def test_an_output_whose_code_is_taken_is_marked_at_once(send, code):
    data = canvas()
    data["nodes"].append({"id": "second", "op": "output", "from": ["raw"], "dataset": code})
    status = send("draft/", data).json()["status"]
    assert [[finding["place"] for finding in status[id]["findings"]] for id in ("out", "second")] == [
        [],
        [["dataset"]],
    ]


def test_the_operators_are_offered_under_the_names_of_their_groups(send, shop, browse):
    page = browse(shop.user).get("/p/shop/etl/clean/edit/").text
    assert all(f"<h2>{label}</h2>" in page for label in GROUP_LABELS.values())
