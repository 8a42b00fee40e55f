import os
import time
from datetime import date

import pytest

from scheduling.alerts import pulses, wording
from scheduling.alerts.models import Alert, Delivery, Notice
from scheduling.models import Backfill, Job
from scheduling.submission import CheckFailed
from tests.workshop import activity
from workbench.projects import access


def alerts():
    return [(alert.job.code, alert.kind) for alert in Alert.objects.order_by("pk")]


def told():
    return sorted(Notice.objects.values_list("user__username", flat=True))


@pytest.mark.parametrize(
    ("state", "changes", "kind"),
    [
        ("failed", {}, "failed"),
        ("failed", {"timed_out": True}, "timed_out"),
        ("waiting", {"hold": "x"}, "held"),
    ],
)
def test_the_owner_hears_once_and_nothing_is_sent_by_default(night, state, changes, kind):
    night.run(night.job("a"), state, **changes)
    for hours in (0, 1, 7):
        night.watch(hours)
    assert (alerts(), told(), Delivery.objects.count()) == ([("a", kind)], ["owner"], 0)


def test_a_run_that_will_be_retried_or_asks_for_silence_raises_none(night):
    night.run(night.job("a"), failures=1, error="x", not_before=night.at(1))
    night.run(night.job("b", alerts={"failure": False}), "failed")
    night.run(night.job("c", alerts={"late_minutes": None}), "running")
    night.run(night.job("d"), "paused")
    night.watch()
    assert alerts() == []
    night.watch(7)
    assert alerts() == [("a", "late")]


@pytest.mark.parametrize(
    ("wishes", "hours"),
    [
        ({}, 6),
        ({"late_minutes": 30}, 0.5),
        ({"deadline": "05:00"}, 3),
        ({"deadline": "01:00", "late_minutes": None}, 23),
    ],
)
def test_a_run_is_late_from_its_first_limit(night, wishes, hours):
    night.run(night.job("a", alerts=wishes), "running")
    night.watch(hours - 0.01)
    assert alerts() == []
    night.watch(hours)
    night.watch(hours + 24)
    assert alerts() == [("a", "late")]


def test_a_deadline_is_in_the_projects_zone(night, project):
    night.run(night.job("a", alerts={"deadline": "11:00"}), "running")
    project.timezone = "Asia/Shanghai"
    project.save()
    night.watch(1)
    assert alerts() == [("a", "late")]


@pytest.mark.parametrize(
    ("state", "changes", "wishes", "kind"),
    [
        ("failed", {}, {}, "failed"),
        ("failed", {}, {"failure": False}, "blocking"),
        ("waiting", {"hold": "No rows."}, {}, "held"),
        ("paused", {}, {}, "blocking"),
        ("cancelled", {}, {}, "blocking"),
        ("running", {}, {}, "late"),
        ("running", {}, {"late_minutes": 500}, "blocking"),
    ],
)
def test_the_root_cause_alone_alerts_and_counts_what_it_holds_up(
    night, teammate, state, changes, wishes, kind
):
    root = night.job("a", alerts=wishes)
    for job in (night.job("b", "a"), night.job("c", "b", owner="teammate"), night.job("d", "a", "c")):
        night.run(job)
    night.run(root, state, **changes)
    for hours in (0, 6, 9, 20):
        night.watch(hours)
    assert (alerts(), told()) == ([("a", kind)], ["owner", "teammate"])
    assert wording.in_full(Alert.objects.get(), Job.objects.all()).extent.startswith(
        "It holds up 3 runs: shop."
    )


def test_a_failure_at_once_tells_the_owners_of_its_own_dates_dependents(night, teammate):
    night.run(night.job("a"), "failed")
    blocked = night.run(dependent := night.job("b", "a", owner="teammate"))
    night.run(dependent, hours=24)
    night.watch()
    assert (list(Alert.objects.get().held_up.all()), told()) == ([blocked], ["owner", "teammate"])


def test_a_run_that_was_held_up_gets_its_time_again(night):
    root, dependent = night.run(night.job("a"), "failed"), night.run(night.job("b", "a"))
    night.watch()
    night.change(root, state="succeeded")
    night.change(dependent, state="running")
    night.watch(6)
    night.watch(11)
    assert alerts() == [("a", "failed")]
    night.watch(12)
    assert alerts() == [("a", "failed"), ("b", "late")]


def test_who_may_not_view_the_cause_hears_only_that_their_run_is_late(night, outsider, owner):
    night.run(night.job("secret"), "failed", error="987654")
    job = night.job("b", "secret")
    access.grant(owner, job, outsider, access.Action.VIEW)
    night.run(night.job("b", "secret", alerts={"notify": ["outsider"]}))
    night.watch()
    assert told() == ["owner"]
    night.watch(6)
    story = wording.story_of(notice := Notice.objects.get(user=outsider))
    assert story.title == "shop.b for 2024-03-10 is late, held up by another job"
    assert wording.cause_of(notice, story) == ""


def test_a_day_of_failures_is_one_alert_and_the_next_day_another(night):
    job = night.job("a")
    for step in range(40):
        night.run(job, "failed", hours=step / 2)
        night.watch(step / 2)
    assert wording.in_full(Alert.objects.get(), Job.objects.all()).runs == 40
    night.run(job, "failed", hours=24)
    night.watch(24)
    assert len(alerts()) == 2


def test_a_failure_after_a_recovery_is_news_unless_the_job_flaps(night):
    job = night.job("a")
    for hours, state, count in [
        (0, "failed", 1),
        (0.1, "succeeded", 1),
        (0.2, "failed", 1),
        (2, "failed", 2),
    ]:
        night.run(job, state, hours=hours)
        night.watch(hours)
        assert len(alerts()) == count


def test_a_failing_backfill_is_one_alert_until_it_is_resumed(night):
    job, day = night.job("a"), date(2024, 3, 1)
    backfill = Backfill.objects.create(job=job, purpose="backfill", first=day, last=day, dates_at_once=1)
    runs = []
    for days in range(3):
        runs.append(
            night.run(job, "failed", hours=24 * days, trigger="backfill", backfill=backfill, attempt=1)
        )
        night.watch(24 * days)
    assert len(alerts()) == 1
    for run in runs:
        night.change(run, attempt=2)
    night.watch(72)
    assert len(alerts()) == 2


def test_runs_that_are_made_up_get_their_time_from_when_they_were_made(night):
    job = night.job("a")
    for days in range(3):
        night.run(job, "queued", hours=24 * days, made=60)
    night.watch(60)
    night.watch(65)
    assert alerts() == []
    night.watch(66)
    assert alerts() == [("a", "late")]


def test_a_run_that_downtime_interrupted_gets_an_hour(night, settings):
    night.run(night.job("a"), "queued")
    night.watch()
    os.utime(settings.PULSE_ROOT / "beat", (0, time.time() - 10 * 3600))
    night.watch(10)
    assert (alerts(), pulses.age("beat") < 3600) == ([], True)
    night.watch(11)
    assert alerts() == [("a", "late")]


def test_a_manual_failure_stays_in_the_app(night, mailbox, webhook, teammate):
    job = night.job("a", alerts={"webhooks": ["pager"]})
    night.run(job, "failed", trigger="manual", requested_by=teammate)
    night.watch()
    assert (told(), Delivery.objects.count()) == (["owner", "teammate"], 0)
    night.run(job, "failed")
    night.watch()
    assert Delivery.objects.count() == 2


def test_a_quiet_pass_costs_the_same_however_many_runs_are_open(night, django_assert_max_num_queries):
    job = night.job("a")
    for step in range(30):
        night.run(job, "failed" if step % 2 else "waiting", hours=step / 60)
    night.watch(1)
    with django_assert_max_num_queries(12):
        night.watch(1)


def test_submission_names_unknown_people_and_webhooks(night, outsider, visitor, webhook):
    night.job("a", alerts={"notify": ["visitor"], "webhooks": ["pager"]})
    webhook.projects.clear()
    with pytest.raises(CheckFailed) as refusal:
        night.job("b", alerts={"notify": ["visitor", "nobody", "outsider"], "webhooks": ["pager"]})
    places = [finding.place[1:] for finding in refusal.value.findings]
    assert places == [("notify", 1), ("notify", 2), ("webhooks", 0)]


def test_an_alert_counts_only_the_runs_that_its_reader_may_see(night, shop, teammate):
    top = night.job("top", alerts={"notify": ["teammate"]})
    other = shop.elsewhere(shop.user, "secret")
    other.load()
    night.run(other.publish(activity(code="hush", depends=[{"job": "shop.top"}])))
    night.run(night.job("below", "top"))
    night.run(top, "failed")
    night.watch()
    assert {each.user: wording.story_of(each).held_up for each in Notice.objects.all()} == {
        shop.user: 2,
        teammate: 1,
    }


def test_it_names_the_first_runs_held_up_and_those_past_their_deadline(night, time_machine, monkeypatch):
    monkeypatch.setattr(wording, "NAMED", 2)
    root = night.run(night.job("a"), "failed")
    for code, wishes in (("b", {"deadline": "03:00"}), ("c", {}), ("d", {})):
        night.run(night.job(code, "a", alerts=wishes))
    time_machine.move_to(night.at(2))
    night.watch(2)
    named = "up 3 runs: shop.b for 2024-03-10 (past its deadline), shop.c for 2024-03-10 and 1 more."
    assert wording.story_of(Notice.objects.get()).extent == f"It holds {named}"
    night.change(root, state="succeeded")
    assert wording.story_of(Notice.objects.get()).extent == f"It held {named}"


@pytest.mark.parametrize("state", ["waiting", "running"])
def test_the_home_page_follows_a_jobs_own_limits(night, time_machine, browse, owner, state):
    late = night.run(night.job("a", alerts={"late_minutes": 1}), state)
    night.run(night.job("b"), state)
    time_machine.move_to(night.at(0.05))
    assert browse(owner).get("/p/shop/").context["late"] == [late]
