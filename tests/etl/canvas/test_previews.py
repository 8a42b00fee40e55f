import json

import pytest

from etl.canvas import long_previews
from etl.models import LongPreview
from etl.views import previewing
from scheduling import jobs
from tests.workshop import canvas, definition
from workbench.projects import access, services
from workbench.projects.access import Action

SECRET = "east"
NODES = [
    {"id": "raw", "op": "input", "dataset": "finance.payroll"},
    {"id": "own", "op": "input", "dataset": "orders"},
    {"id": "both", "op": "join", "from": ["raw", "own"], "how": "inner", "keys": [["customer", "customer"]]},
    {"id": "bad", "op": "formula", "from": ["raw"], "columns": {"n": "CAST(region AS INTEGER)"}},
    {"id": "out", "op": "output", "from": ["both"], "dataset": "sales"},
]
# What is asked, and what the answer holds only if the rows were read.
PROBES = {
    "rows": ("rows", {"node": "raw"}, SECRET),
    "profiles": ("profiles", {"node": "raw"}, SECRET),
    "suggestions": ("values", {"node": "raw", "field": "region"}, SECRET),
    "pivot values": ("all-values", {"node": "raw", "field": "region"}, SECRET),
    "join counts": ("facts", {"node": "both"}, "8 rows"),
    "error text": ("facts", {"node": "bad"}, SECRET),
}


def ask(client, part, **question):
    posted = {"business_date": "2024-03-10", **question}
    return client.post(f"/p/shop/etl/clean/preview/{part}/", posted, content_type="application/json")


def seen(client, **more):
    """Whether the probes reveal the rows, on which they must all agree."""
    [verdict] = {mark in ask(client, part, **asked, **more).text for part, asked, mark in PROBES.values()}
    return verdict


@pytest.fixture
def payroll(shop):
    """The canvas reads it, and of the cast only the owner and the administrator may."""
    shop.load()
    payroll = shop.elsewhere(shop.user, "finance").load(code="payroll")
    shop.publish(canvas(nodes=NODES))
    return payroll


@pytest.mark.parametrize(
    ("who", "off", "on"),
    [
        ("owner", True, True),
        ("administrator", True, True),
        ("teammate", False, True),
        ("visitor", False, True),
        ("outsider", False, False),
    ],
)
def test_who_sees_the_rows_with_the_switch_off_and_on(payroll, browse, administrator, request, who, off, on):
    client = browse(request.getfixturevalue(who))
    assert seen(client) == off
    browse(administrator).post("/management/system-settings/advanced/", {"preview_as_owner": "on"})
    assert seen(client) == on


def test_only_a_site_administrator_turns_the_switch(browse, shop):
    assert (
        browse(shop.user)
        .post("/management/system-settings/advanced/", {"preview_as_owner": "on"})
        .status_code
        == 403
    )


def test_the_switch_never_extends_to_a_draft_an_export_or_the_datasets_page(
    payroll, shop, browse, administrator, teammate, visitor
):
    services.set_preview_as_owner(administrator, True)
    shop.run("clean")
    assert not seen(browse(teammate), nodes=NODES)
    assert ask(browse(visitor), "rows", node="raw", nodes=NODES).status_code == 403
    for address in ("/p/shop/data/sales/", "/p/shop/data/sales/rows.csv", "/p/finance/data/payroll/"):
        assert SECRET not in browse(visitor).get(address).getvalue().decode()


def test_a_canvas_that_was_never_published_is_previewed_with_ones_own_permissions(
    shop, browse, administrator, visitor
):
    services.set_preview_as_owner(administrator, True)
    shop.load()
    shop.elsewhere(shop.user, "finance").load(code="payroll")
    jobs.save_draft(shop.user, shop.project, definition(canvas(nodes=NODES)), jobs.NEW)
    assert (seen(browse(shop.user)), seen(browse(visitor))) == (True, False)


def test_with_the_switch_on_even_an_administrator_sees_no_more_than_the_owner(
    payroll, shop, browse, administrator
):
    services.set_preview_as_owner(administrator, True)
    payroll.project.memberships.all().delete()
    assert not seen(browse(administrator))


def test_viewing_as_another_member_shows_only_what_both_may_read(payroll, shop, browse, teammate, visitor):
    assert not seen(browse(shop.user), view_as="teammate")
    access.grant(shop.user, payroll, teammate, Action.READ)
    assert seen(browse(shop.user), view_as="teammate")
    shop.elsewhere(teammate, "theirs").load(code="private")
    private = [{"id": "raw", "op": "input", "dataset": "theirs.private"}]
    assert SECRET not in ask(browse(shop.user), "rows", node="raw", nodes=private, view_as="teammate").text
    assert ask(browse(visitor), "rows", node="raw", view_as="owner").status_code == 403


def test_a_runs_counts_are_shown_only_to_those_who_may_read_its_inputs(payroll, shop, browse, visitor):
    address = f"/p/shop/etl/clean/runs/{shop.run('clean').pk}/"
    assert browse(shop.user).get(address).json()["steps"]["both"]["rows"] == 8
    assert browse(visitor).get(address).json()["steps"] == {}


def test_a_total_is_over_the_whole_input_and_a_join_that_multiplies_rows_warns(
    payroll, shop, browse, settings
):
    settings.PREVIEW_ROWS = 2
    client = browse(shop.user)
    assert ask(client, "rows", node="both").json()["rows"].count("<tr>") == 1 + 2
    facts = ask(client, "facts", node="both").json()["facts"]
    assert "8 rows" in facts
    assert 'class="warning"' in facts


def test_a_failure_past_the_first_rows_is_laid_on_the_node_that_causes_it(shop, browse):
    shop.load("code\n" + "1\n" * 5000 + "seven\n")
    cast = {"id": "cast", "op": "cast", "fields": [{"field": "code", "type": "integer"}]}
    shop.publish(canvas(cast))
    answer = ask(browse(shop.user), "facts", node="out").json()
    assert (answer["failed"], "seven" in answer["error"]) == ("cast", True)


def test_a_preview_past_its_limit_is_finished_on_a_worker_for_its_asker_alone(
    payroll, shop, browse, teammate, settings
):
    settings.PREVIEW_SECONDS = 0
    client = browse(teammate)
    access.grant(shop.user, payroll, teammate, Action.READ)
    assert ask(client, "rows", node="raw").json()["pastLimit"]
    address = ask(client, "on-worker", node="raw").json()["url"]
    assert client.get(address).json() == {"state": "queued"}
    long_previews.finish(LongPreview.objects.get().pk)
    answer = client.get(address).json()
    assert all(SECRET in answer[part] for part in ("rows", "profiles"))
    assert "5 rows" in answer["facts"]
    assert browse(shop.user).get(address).status_code == 404
    access.revoke(shop.user, payroll, teammate, Action.READ)
    assert SECRET not in json.dumps(client.get(address).json())


def test_previews_beyond_a_few_at_once_are_turned_away_and_pages_still_open(payroll, shop, browse):
    client, gate = browse(shop.user), previewing.PREVIEWS
    with gate, gate, gate:
        assert ask(client, "rows", node="raw").status_code == 429
        assert client.get("/p/shop/etl/clean/").status_code == 200
    assert ask(client, "rows", node="raw").status_code == 200


def test_a_preview_fails_where_a_run_would_though_a_filter_below_drops_the_row(shop, browse):
    shop.load("code\n1\nseven\n")
    number = {"id": "number", "op": "formula", "columns": {"n": "CAST(code AS INTEGER)"}}
    shop.publish(
        canvas(number, {"id": "one", "op": "filter", "filter": {"field": "code", "op": "eq", "value": "1"}})
    )
    assert ask(browse(shop.user), "facts", node="out").json()["failed"] in shop.run("clean").steps.keys() & {
        "number"
    }
