from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling import actions, backfills
from scheduling.models import Backfill, Run
from scheduling.operations import graph
from tests.workshop import DAY
from workbench.projects import access


def cells(page):
    return {
        job.code: cell for job, row in page.context["rows"] for cell in row if cell.day == DAY and cell.status
    }


def statuses(page):
    return {code: cell.status.name for code, cell in cells(page).items()}


def drawn(page):
    found = page.context["graph"]
    codes = [node.job.code if node.job else "?" for node in found.nodes]
    return sorted(codes), sorted((codes[edge["from"]], codes[edge["to"]]) for edge in found.edges)


def end(run, state):
    Run.objects.filter(pk=run.pk).update(state=state, finished_at=timezone.now())


@pytest.fixture
def foreign(shop, schedule, owner):
    """A job in a project of which the owner alone is a member."""
    (vault := shop.elsewhere(owner, "vault")).load()
    schedule("deeper", where=vault)
    return schedule("secret", "deeper", where=vault, type="paused")


def test_the_grid_tells_states_apart_and_links_a_cell_to_its_run(schedule, night, see):
    schedule("held", type="paused"), schedule("dry", type="dry_run"), schedule("late", at="09:00")
    below = schedule("below", "held")
    night()
    page = see("runs/")
    assert statuses(page) == {"held": "paused", "dry": "dry_run", "below": "waiting", "late": "planned"}
    assert cells(page)["below"].url == below.runs.get().get_absolute_url()
    assert statuses(see("runs/?state=dry_run")) == {"dry": "dry_run"}
    assert statuses(see("runs/?state=succeeded")) == {}
    assert statuses(see("runs/?q=hel")) == {"held": "paused"}
    assert statuses(see("runs/?date=2024-03-09")) == {}


def test_a_failure_shows_until_its_own_planned_time_is_run_again(shop, schedule, night, see):
    job = schedule("often", every={"hours": 12}, at="00:00")
    night(13)
    first, second = job.runs.filter(business_date=DAY).order_by("pk")
    end(first, "failed"), end(second, "succeeded")
    cell = cells(see("runs/?state=failed"))["often"]
    assert (cell.status.name, cell.summary) == ("failed", "1 failed, 1 succeeded")
    assert see(cell.url.removeprefix("/p/shop/")).context["listing"].table.paginator.count == 2
    assert list(see("").context["failed"]) == [first]
    end(actions.rerun(shop.user, first), "succeeded")
    assert cells(see("runs/"))["often"].summary == "2 succeeded"
    assert not cells(see("runs/?state=failed"))
    assert not see("").context["failed"]


@pytest.mark.parametrize("path", ["runs/", "runs/graph/", "runs/timeline/", "runs/simulation/"])
@pytest.mark.parametrize("query", ["date=soon", "date=0001-01-01", "date=9999-12-31", "state=x", "job=x"])
def test_a_wrong_choice_is_named_and_the_page_still_shows(schedule, see, path, query):
    schedule("first")
    assert 'role="alert">' + query.partition("=")[0].title() in see(f"{path}?{query}&page=x").text


def test_the_graph_focuses_on_what_is_above_and_below_a_job(schedule, see):
    schedule("top"), schedule("middle", "top"), schedule("aside", "top"), schedule("bottom", "middle")
    around = (["bottom", "middle", "top"], [("middle", "bottom"), ("top", "middle")])
    assert drawn(see("runs/graph/?job=middle")) == drawn(see("jobs/middle/graph/")) == around
    assert ("top", "aside") in drawn(see("runs/graph/"))[1]


def test_a_graph_that_is_too_large_keeps_the_jobs_in_trouble(schedule, night, see, monkeypatch):
    monkeypatch.setattr(graph, "MAX_NODES", 2)
    schedule("a"), schedule("b"), schedule("y", type="paused"), schedule("z", "y")
    night()
    page = see("runs/graph/")
    assert drawn(page)[0] == ["y", "z"]
    assert "2 more jobs are not drawn" in page.text


def test_a_job_that_one_may_not_view_has_no_name_state_or_upstream(schedule, foreign, night, see, visitor):
    run_of = schedule("mine", "vault.secret").runs
    night()
    assert drawn(see("jobs/mine/graph/", visitor)) == (["?", "mine"], [("?", "mine")])
    for path in ("runs/graph/", "jobs/mine/graph/", "runs/simulation/", f"runs/{run_of.get().pk}/cause/"):
        assert "secret" in see(path).text
        assert "secret" not in see(path, visitor).text
        assert "that you may not see" in see(path, visitor).text


def test_a_grant_on_one_job_shows_no_other(shop, schedule, see, outsider):
    schedule("private_top")
    access.grant(shop.user, schedule("shared", "private_top"), outsider, access.Action.VIEW)
    assert "private_top" not in see("jobs/shared/graph/", outsider).text


def test_the_timeline_places_the_plan_the_wait_and_the_work(schedule, night, see):
    early, _ = schedule("early"), schedule("later", at="10:00")
    night(2)
    at = timezone.now()
    early.runs.update(
        state="succeeded", started_at=at + timedelta(hours=2), finished_at=at + timedelta(hours=4)
    )
    night(7)
    lanes = {
        job.code: [(bar.span.status.name, bar.left, bar.width) for bar in bars]
        for job, bars in see("runs/timeline/").context["chart"].lanes
    }
    assert lanes == {
        "early": [("waiting", 0, 25), ("succeeded", 25, 25), ("planned", 0, 0)],
        "later": [("planned", 100, 0)],
    }
    assert "Nothing ran or is planned" in see("runs/timeline/?date=2024-03-09").text


def test_home_says_what_is_late_and_why_and_what_is_next(schedule, night, see):
    schedule("held", type="paused")
    noon = schedule("noon", at="11:00")
    below = schedule("below", "held")
    night(2), night(3)
    page = see("")
    assert {run.job.code for run in page.context["late"]} == {"held", "below"}
    assert page.context["upcoming"][0] == (noon, DAY)
    assert "In the end: It is paused by its schedule." in see(f"runs/{below.runs.get().pk}/cause/").text


TABS = ["", "runs/", "runs/graph/", "runs/timeline/", "runs/all/", "runs/simulation/", "runs/backfills/"]


@pytest.mark.parametrize("path", TABS)
def test_an_empty_project_has_every_tab(project, see, path):
    see(path)


@pytest.mark.parametrize("path", [*TABS, "jobs/top/runs/", "jobs/top/graph/", "runs/backfills/{}/"])
def test_more_rows_cost_no_more_queries(shop, schedule, clock, browse, django_assert_max_num_queries, path):
    def grow(*codes):
        for code in codes:
            schedule(code, "top")
            shop.run("top")
        steps = backfills.plan(shop.user, top, DAY - timedelta(len(codes)), DAY, downstream=True)
        return "/p/shop/" + path.format(backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL).pk)

    top, client = schedule("top"), browse(shop.user)
    client.get(address := grow("a", "b"))
    with django_assert_max_num_queries(50) as few:
        assert client.get(address).status_code == 200
    allowed, address = len(few), grow("c", "d", "e")
    with django_assert_max_num_queries(allowed):
        client.get(address)
