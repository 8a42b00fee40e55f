from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling import actions, dispatch, rescue
from scheduling.attempts import Attempt
from scheduling.models import Run
from tags.offline.kind import OfflineKind
from tests.workshop import DAY, ORDERS, SPEND, activity
from workbench.catalog import reading
from workbench.engine.engines import LOCAL_ENGINES
from workbench.engine.errors import UserError

NEXT_DAY = DAY + timedelta(1)
SECOND = activity(
    code="second",
    source="activity",
    date=None,
    metrics=[{"name": "top", "function": "max", "field": "spend"}],
)


def log(run):
    return "\n".join(line.text for line in run.log.all())


def state(run):
    return Run.objects.get(pk=run.pk).state


def later(**span):
    return timezone.now() + timedelta(**span)


@pytest.fixture
def midway(monkeypatch):
    """Has something happen once, after a run has written its files and before it commits."""

    def midway(happening):
        compute = OfflineKind.run

        def interrupted(*arguments):
            contents = compute(*arguments)
            monkeypatch.setattr(OfflineKind, "run", compute)
            happening()
            return contents

        monkeypatch.setattr(OfflineKind, "run", interrupted)

    return midway


@pytest.mark.parametrize("engine", LOCAL_ENGINES)
def test_a_run_records_what_it_read_left_out_and_wrote(shop, engine):
    source = shop.load().versions.get()
    shop.publish(activity())
    run = shop.run(engine=engine)
    assert (run.state, run.inputs.get().version, run.written.get().rows) == ("succeeded", source, 2)
    assert "2 of the window's 7 days had data.\nLeft out 1 row with no entity ID." in log(run)


def test_a_rerun_replaces_its_own_date_alone_and_the_tag_follows_with_no_copy(shop):
    shop.build()
    shop.run(day=NEXT_DAY)
    shop.load(ORDERS.replace(",7,", ",70,"))
    shop.run()
    assert shop.rows("spend", DAY) == shop.rows("activity", DAY) == [(1, 70), (2, 11)]
    assert shop.rows("spend") == [(1, 7), (2, 28)]
    assert not shop.dataset("spend").files.exists()
    with pytest.raises(reading.NoRows, match="no result for 2024-03-01"):
        shop.rows("spend", DAY.replace(day=1))


def test_a_tag_of_a_newer_metric_has_no_result_for_an_older_run(shop):
    shop.build()
    shop.publish(activity(metrics=[SPEND, SPEND | {"name": "more"}]))
    shop.publish({"kind": "tag", "code": "more", "method": "metric", "dataset": "activity", "metric": "more"})
    with pytest.raises(reading.NoRows, match="Run that date again"):
        shop.rows("more")
    assert [shop.run(code).state for code in ("more", "activity", "more")] == [
        "failed",
        "succeeded",
        "succeeded",
    ]


def test_a_failed_run_names_the_cause_and_leaves_the_previous_result(shop):
    shop.build()
    shop.load(ORDERS.replace("amount", "total"))
    run = shop.run()
    assert run.state == "failed"
    assert "no field “amount”" in run.error
    assert shop.rows("activity") == [(1, 7), (2, 11)]


def test_a_fault_of_ours_fails_the_run_and_leaves_no_file(shop, storage, midway):
    shop.build()
    files = set(storage.iterdir())
    midway(lambda: 1 / 0)
    assert "ZeroDivisionError" in shop.run().error
    assert set(storage.iterdir()) == files


def test_a_date_after_today_in_the_projects_zone_is_refused(shop, time_machine):
    shop.build()
    time_machine.move_to("2024-03-10T20:00:00+00:00")
    with pytest.raises(UserError, match="2024-03-11 is after today"):
        shop.queue(day=NEXT_DAY)
    shop.project.timezone = "Asia/Shanghai"
    assert shop.queue(day=NEXT_DAY).business_date == NEXT_DAY


def test_parameters_and_macros_reach_a_filter(shop):
    shop.load()
    tests = [
        {"field": "amount", "op": "ge", "value": "${floor}"},
        {"field": "day", "op": "lt", "value": "${bizdate}"},
    ]
    shop.publish(activity(filter={"all": tests}, metrics=[SPEND | {"window": "all"}]))
    assert "${floor} has no value" in shop.run().error
    shop.run(parameters={"floor": "6"})
    assert shop.rows("activity") == [(1, 7)]


def test_a_second_message_claims_nothing(shop):
    shop.build()
    run = shop.queue()
    assert Attempt.claim(run.pk)
    assert Attempt.claim(run.pk) is None


def test_a_cancelled_run_cannot_commit(shop, storage, midway):
    shop.build()
    files = set(storage.iterdir())
    midway(lambda: actions.cancel(shop.user, Run.objects.latest("pk")))
    assert (shop.run().state, set(storage.iterdir())) == ("cancelled", files)


def test_an_attempt_that_was_given_up_for_dead_cannot_commit_beside_its_successor(shop, midway):
    shop.load()
    shop.publish(activity())
    successors = []

    def replace_it():
        rescue.sweep(later(minutes=1))
        successors.append(Attempt.claim(Run.objects.get().pk))

    midway(replace_it)
    run = shop.run()
    assert (run.state, run.attempt, run.written.count()) == ("running", 2, 0)
    successors[0].execute()
    assert (state(run), shop.dataset("activity").versions.count()) == ("succeeded", 1)


def test_a_slow_run_never_overwrites_a_later_one_for_its_date(shop, midway):
    shop.build()
    midway(lambda: (shop.load(ORDERS.replace(",7,", ",70,")), shop.run()))
    assert shop.run().state == "superseded"
    assert shop.rows("activity")[0] == (1, 70)


def test_a_run_whose_workers_keep_dying_fails_at_the_third(shop):
    shop.build()
    run, states = shop.queue(), []
    for _ in range(3):
        Attempt.claim(run.pk)
        rescue.sweep(timezone.now())
        assert state(run) == "running"
        rescue.sweep(later(minutes=1))
        states.append(state(run))
    assert states == ["queued", "queued", "failed"]


def test_a_lost_message_is_sent_again(shop, django_capture_on_commit_callbacks):
    shop.build()
    run = shop.queue()
    dispatch.advance()
    with django_capture_on_commit_callbacks() as sent:
        rescue.sweep(timezone.now())
        rescue.sweep(later(minutes=1))
        rescue.sweep(later(minutes=1))
    assert [message.args[:2] for message in sent] == [(dispatch.TASK, (run.pk,))]


def test_a_run_stops_at_its_time_limit(shop, settings):
    shop.build()
    settings.RUN_SECONDS = 0
    run = shop.run()
    assert (run.timed_out, "limit of 0 seconds" in run.error) == (True, True)


def test_results_of_a_manual_job_are_read_as_of_the_business_date(shop):
    shop.build()
    shop.publish(SECOND)
    assert "no result for 2024-03-09 or earlier" in shop.run("second", DAY - timedelta(1)).error
    assert "The one used is for 2024-03-10" in log(shop.run("second", NEXT_DAY))


def test_a_dataset_and_its_tag_take_the_types_that_a_run_finds(shop):
    shop.build()
    shop.load(ORDERS.replace(",7,", ",7.5,"))
    shop.run()
    assert shop.dataset("activity").schema[1][1] == shop.dataset("spend").schema[1][1] == "decimal(38,1)"
