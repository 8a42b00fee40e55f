import json
import re
from datetime import timedelta

import pytest

from scheduling.attempts import Attempt
from scheduling.models import Backfill, Run
from tests.workshop import DAY

WEEK = {"job": "top", "first": "2024-03-03", "last": "2024-03-09", "downstream": "on"}
NEW = "/p/shop/runs/backfills/new/"


def buttons(page):
    main = page.text.partition("<main")[2].partition("</main>")[0]
    return [re.sub("<.*?>", "", label) for label in re.findall("<button.*?>(.*?)</button>", main)]


def work():
    while run := Run.objects.filter(state="queued").first():
        Attempt.claim(run.pk).execute()


@pytest.fixture
def pair(schedule):
    return schedule("top"), schedule("below", "top")


@pytest.mark.parametrize(
    ("fields", "offered"),
    [
        ({"state": "waiting"}, ["Mark as success", "Pause", "Cancel run"]),
        (
            {"state": "waiting", "hold": "No rows."},
            ["Mark as success", "Go on without the data", "Pause", "Cancel run"],
        ),
        ({"state": "paused"}, ["Mark as success", "Resume", "Cancel run"]),
        ({"state": "queued"}, ["Pause", "Cancel run"]),
        ({"state": "running"}, ["Cancel run"]),
        ({"state": "failed"}, ["Mark as success", "Rerun"]),
        ({"state": "succeeded"}, ["Rerun"]),
    ],
)
def test_a_run_offers_only_what_applies(shop, pair, see, visitor, fields, offered):
    run = shop.queue("top")
    Run.objects.update(**fields)
    assert buttons(see(f"runs/{run.pk}/")) == offered
    assert buttons(see(f"runs/{run.pk}/", visitor)) == []


def test_each_button_changes_the_run_and_a_late_press_is_explained(shop, pair, browse, teammate):
    run, client = shop.queue("top"), browse(teammate)
    steps = {"pause": "paused", "resume": "queued", "cancel": "cancelled", "mark-success": "succeeded"}
    for action, state in steps.items():
        client.post(f"{run.get_absolute_url()}{action}/")
        assert Run.objects.get().state == state
    page = client.post(f"{run.get_absolute_url()}cancel/", follow=True)
    assert "cannot be cancelled" in page.text
    assert "teammate marked it as a success" in page.text


def test_a_waiting_run_links_each_step_down_to_the_root_cause(schedule, night, see):
    above = [schedule("top", type="paused"), schedule("middle", "top")]
    bottom = schedule("bottom", "middle")
    night()
    text = see(f"runs/{bottom.runs.get().pk}/").text
    assert all(f'href="{job.runs.get().get_absolute_url()}"' in text for job in above)
    assert re.search("Root cause:.*It is paused by its schedule", text)


def test_a_rerun_shows_the_jobs_downstream_and_takes_them_only_if_asked(shop, pair, browse):
    client, address = browse(shop.user), shop.run("top").get_absolute_url() + "rerun/"
    assert [part.job for part in client.get(address).context["plan"]] == list(pair)
    client.post(address)
    assert [job.runs.count() for job in pair] == [2, 0]
    assert client.post(address, {"downstream": "on"}).url == Backfill.objects.get().get_absolute_url()
    assert [job.runs.filter(backfill__purpose="rerun", business_date=DAY).count() for job in pair] == [1, 1]


def test_a_job_is_paused_and_resumed_from_its_header(shop, pair, browse, night):
    assert "Paused by owner" in browse(shop.user).post("/p/shop/jobs/top/pause/", follow=True).text
    night()
    assert pair[0].runs.get().state == "paused"
    assert "Pause job" in buttons(browse(shop.user).post("/p/shop/jobs/top/resume/", follow=True))
    assert pair[0].runs.get().state == "queued"


def test_a_backfill_is_planned_started_cancelled_and_resumed(shop, pair, browse):
    client = browse(shop.user)
    assert "Plan: 14 runs of 2 jobs" in client.post(NEW, WEEK).text
    assert not Run.objects.exists()
    address = client.post(NEW, WEEK | {"start": ""}).url
    assert buttons(client.get(address)) == ["Cancel backfill"]
    page = client.post(f"{address}cancel/", follow=True)
    assert "Stopped: 0 of 14 runs done" in page.text
    assert buttons(page) == ["Resume backfill"]
    client.post(f"{address}resume/")
    work()
    page = client.get(address, headers={"HX-Request": "true", "HX-Trigger": "poll"})
    assert (page.status_code, buttons(page)) == (286, [])
    assert "Finished: 14 of 14 runs done" in page.text
    assert "14 of 14" in client.get("/p/shop/runs/backfills/").text


@pytest.mark.parametrize(
    ("field", "value", "said"),
    [
        ("last", "2024-03-01", "before it starts"),
        ("last", "2025-01-01", "after today"),
        ("job", "", "Choose"),
    ],
)
def test_a_wrong_backfill_is_refused_beside_its_field(shop, pair, browse, field, value, said):
    form = browse(shop.user).post(NEW, WEEK | {field: value, "start": ""}).context["form"]
    assert said in form.errors[field][0]
    assert not Backfill.objects.exists()


def test_row_counts_are_charted_only_for_those_who_may_read_them(shop, pair, see, visitor):
    shop.run("top"), shop.run("top", DAY - timedelta(1))
    duration, rows = see("jobs/top/runs/").context["trends"]
    assert (duration.labels, json.loads(rows.config)["series"]) == (
        ["2024-03-09", "2024-03-10"],
        {"top": [1, 2]},
    )
    assert see("jobs/top/runs/", visitor).context["trends"] == [duration]
