import pytest
from django.db import IntegrityError
from django.utils import timezone

from scheduling import actions, rescue
from scheduling.alerts.models import Alert
from scheduling.alerts.watching import watch
from scheduling.attempts import Attempt
from scheduling.models import Job, Revision, Run
from tests.scheduling.nights import march, reader
from tests.workshop import ORDERS, activity, canvas
from workbench.engine.errors import UserError
from workbench.projects import services

NIGHTLY = {"at": "02:00"}


def test_a_run_is_made_once_when_its_time_comes_and_none_for_the_past(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    nights.at("11T01:59")
    assert nights.order == []
    nights.at("11T02:00")
    nights.at("11T02:00")
    assert nights.order == [("activity", 10)]


def test_a_second_beat_that_read_the_same_state_makes_no_second_run(nights, shop):
    before = shop.publish(activity(schedule=NIGHTLY))
    nights.at("11T02:00")
    Job.objects.update(scheduled_until=before.scheduled_until, next_run_at=before.next_run_at)
    nights.at("11T02:00")
    run = Run.objects.get()
    run.pk = None
    with pytest.raises(IntegrityError):
        run.save()


def test_missed_dates_are_made_up_in_order_though_it_was_republished(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    nights.move_to("13T09:00")
    shop.publish(activity(name="Renamed", schedule=NIGHTLY))
    nights.at("13T09:00")
    assert nights.order == [("activity", day) for day in (10, 11, 12)]


def test_latest_only_skips_the_missed_dates_and_its_dependents_go_on(nights, shop):
    shop.publish(activity(schedule=NIGHTLY | {"latest_only": True}))
    shop.run(day=march(9))
    shop.publish(reader("below", "activity", schedule=NIGHTLY))
    nights.at("13T09:00")
    assert nights.states("activity")[1:] == ["skipped", "skipped", "succeeded"]
    assert nights.states("below") == ["succeeded"] * 3


def test_moving_the_time_earlier_skips_no_business_date(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    nights.move_to("11T01:30")
    shop.publish(activity(schedule={"at": "01:00"}))
    nights.at("12T01:00")
    assert nights.order == [("activity", 10), ("activity", 11)]


def test_making_a_daily_job_hourly_starts_nothing_for_the_past(nights, shop):
    shop.publish(activity(schedule={"at": "23:00"}))
    shop.publish(activity(schedule={"every": {"hours": 1}}))
    nights.at("10T13:00")
    assert nights.order == [("activity", 9)]


def test_a_new_time_zone_moves_the_next_run(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    services.change_project(shop.user, shop.project, timezone="Asia/Tokyo")
    nights.at("10T17:00")
    assert nights.order == [("activity", 10)]


@pytest.mark.parametrize("schedule", [None, NIGHTLY | {"end": "2024-03-09"}])
def test_a_job_made_manual_or_ended_stops(nights, shop, schedule):
    shop.publish(activity(schedule=NIGHTLY))
    shop.publish(activity(schedule=schedule))
    nights.at("13T09:00")
    assert not Run.objects.exists()


def test_one_broken_job_does_not_stop_the_others(nights, shop):
    broken = shop.publish(activity(schedule=NIGHTLY))
    shop.publish(activity(code="sound", schedule=NIGHTLY))
    Revision.objects.filter(job=broken).update(data={"kind": "dataset"})
    nights.at("11T02:00")
    assert nights.order == [("sound", 10)]


def test_a_paused_job_keeps_its_runs_until_it_is_resumed(nights, shop):
    job = shop.publish(activity(schedule=NIGHTLY))
    actions.set_paused(shop.user, job, True)
    nights.at("12T02:00")
    assert nights.states("activity") == ["paused", "paused"]
    actions.set_paused(shop.user, job, False)
    nights.work()
    assert nights.order == [("activity", 10), ("activity", 11)]


def test_a_job_that_follows_its_inputs_runs_once_for_what_has_arrived_and_passes_its_date_on(nights, shop):
    shop.publish(canvas(schedule={"on_data": True}))
    shop.publish(activity(source="sales", schedule={"on_data": True}))
    nights.at("10T12:01")
    assert nights.order == []
    shop.load(ORDERS)
    shop.load(ORDERS, mode="append")
    for moment in ("10T23:59", "11T00:01", "11T00:02"):
        nights.at(moment)
    assert nights.order == [("clean", 9), ("activity", 9)]


def test_moving_the_time_earlier_after_downtime_loses_no_date(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    nights.move_to("12T09:00")
    shop.publish(activity(schedule={"at": "01:00"}))
    nights.at("12T09:01")
    assert nights.order == [("activity", 10), ("activity", 11)]


def test_moving_the_time_later_runs_no_date_twice(nights, shop):
    shop.publish(activity(schedule=NIGHTLY))
    nights.at("11T02:00")
    for at in ("03:00", "04:00"):
        shop.publish(activity(schedule={"at": at}))
    nights.at("12T04:00")
    assert nights.order == [("activity", 10), ("activity", 11)]


def spoil(job, **changes):
    Revision.objects.filter(job=job).update(data=job.published.data | changes)


@pytest.mark.parametrize("changes", [{"bogus": 1}, {"schedule": {"bogus": 1}}])
def test_a_broken_job_raises_an_alert_and_its_dependents_say_why_they_wait(
    nights, shop, browse, settings, tmp_path, changes
):
    settings.PULSE_ROOT = tmp_path
    job = shop.publish(activity(schedule=NIGHTLY))
    below = shop.publish(reader("below", "activity", schedule=NIGHTLY))
    spoil(job, **changes)
    for moment in ("11T02:00", "11T02:10"):
        nights.at(moment)
        watch(timezone.now())
    assert list(Alert.objects.values_list("kind", "job", "run__business_date")) == [
        ("failed", job.pk, march(10))
    ]
    assert (nights.states("activity"), nights.states("below")) == (["failed"], ["waiting"])
    client = browse(shop.user)
    assert "It waits for shop.activity for 2024-03-10" in client.get(below.runs.get().get_absolute_url()).text
    for page in ("jobs/below/schedule/", "jobs/below/graph/", "jobs/below/runs/", "runs/", ""):
        assert client.get(f"/p/shop/{page}").status_code == 200


def test_a_broken_job_that_follows_its_inputs_fails_once_for_what_arrives(nights, shop):
    spoil(shop.publish(activity(schedule={"on_data": True})), schedule={"bogus": 1})
    shop.load(ORDERS)
    nights.at("10T12:01")
    nights.at("10T12:02")
    assert nights.states("activity") == ["failed"]


@pytest.mark.parametrize(("running", "state"), [({"old_key": 1}, "failed"), ({"timeout": "x"}, "running")])
def test_a_broken_run_does_not_stop_the_sweep(nights, shop, running, state):
    broken = shop.publish(activity(schedule=NIGHTLY))
    shop.publish(activity(code="sound", schedule=NIGHTLY))
    nights.tick("11T02:00")
    for run in nights.sent():
        Attempt.claim(run.pk)
    broken.runs.update(deaths=2)
    spoil(broken, running=running)
    nights.at("11T03:00")
    assert (nights.states("activity"), nights.states("sound")) == ([state], ["succeeded"])


def test_a_step_of_the_tick_that_fails_does_not_stop_the_next(nights, shop, monkeypatch):
    monkeypatch.setattr(rescue, "sweep", lambda now: 1 / 0)
    shop.publish(activity(schedule=NIGHTLY))
    nights.at("11T02:00")
    assert nights.states("activity") == ["succeeded"]


def test_a_paused_job_does_not_retry_and_resuming_it_leaves_a_run_paused_by_hand(nights, shop):
    job = shop.publish(activity(schedule=NIGHTLY, running={"retries": 1}))
    nights.tick("12T02:00")
    attempt = Attempt.claim(nights.sent()[0].pk)
    actions.pause(shop.user, nights.last("activity"))
    actions.set_paused(shop.user, job, True)
    attempt.fail("A blip.")
    nights.at("12T03:00")
    assert nights.states("activity") == ["paused", "paused"]
    actions.set_paused(shop.user, job, False)
    nights.work()
    assert nights.states("activity") == ["succeeded", "paused"]


def test_resuming_from_an_old_page_does_not_end_a_retrys_wait(nights, shop):
    shop.publish(activity(schedule=NIGHTLY, running={"retries": 1, "retry_seconds": 600}))
    shop.load("other\n1\n")
    nights.at("11T02:00")
    with pytest.raises(UserError, match="its state is now waiting"):
        actions.resume(shop.user, Run.objects.get())
    actions.pause(shop.user, Run.objects.get())
    actions.resume(shop.user, Run.objects.get())
    assert nights.states("activity") == ["waiting"]
