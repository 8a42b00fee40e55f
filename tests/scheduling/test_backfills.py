import pytest

from scheduling import backfills, deleting, runs
from scheduling.models import Backfill, Run
from scheduling.tasks import execute_run
from tests.scheduling.nights import march, reader
from tests.workshop import ORDERS, activity, canvas
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError

ONE_DAY = {"id": "day", "op": "filter", "filter": {"field": "day", "op": "eq", "value": "${bizdate}"}}


def start(shop, code, first, last, downstream=False):
    steps = backfills.plan(shop.user, shop.job(code), march(first), march(last), downstream)
    return backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL)


def test_it_goes_date_by_date_in_dependency_order_through_manual_jobs_too(nights, shop):
    shop.publish(canvas(ONE_DAY, schedule={"at": "01:00", "type": "paused"}))
    shop.publish(activity(source="sales"))
    shop.publish(reader("third", "activity"))
    start(shop, "clean", 9, 10, downstream=True)
    nights.work()
    assert nights.order == [(code, day) for day in (9, 10) for code in ("clean", "activity", "third")]
    assert [shop.rows("third", march(day)) for day in (9, 10)] == [[(1, 7)], [(2, 11)]]


@pytest.mark.parametrize(
    ("schedule", "count"), [(None, 7), ({"every": {"hours": 12}}, 14), ({"at": "01:00", "weekdays": [1]}, 1)]
)
def test_it_covers_each_planned_time_of_each_date(nights, shop, schedule, count):
    job = shop.publish(activity(schedule=schedule))
    assert len(backfills.plan(shop.user, job, march(1), march(7), downstream=False)) == count


def test_a_run_by_hand_covers_each_planned_time_of_its_date(nights, shop):
    job = shop.publish(activity(schedule={"every": {"hours": 12}, "type": "dry_run"}))
    runs.start_run(shop.user, job, runs.RunOrder(march(9)))
    nights.work()
    assert [(run.planned_at.hour, run.written.count()) for run in job.runs.order_by("pk")] == [
        (0, 1),
        (12, 1),
    ]


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [(5, 4, "before it starts"), (9, 11, "after today"), (1, 9, "at most 8 dates")],
)
def test_a_wrong_range_is_refused(nights, shop, settings, first, last, message):
    settings.BACKFILL_DATES = 8
    shop.publish(activity())
    with pytest.raises(UserError, match=message):
        start(shop, "activity", first, last)


def test_a_failure_skips_what_depends_on_it_and_resuming_takes_up_both(nights, shop):
    shop.publish(activity())
    shop.publish(reader("below", "activity"))
    shop.load("other\n1\n")
    backfill = start(shop, "activity", 9, 10, downstream=True)
    nights.work()
    assert (nights.states("activity"), nights.states("below")) == (["failed"] * 2, ["skipped"] * 2)
    shop.load(ORDERS)
    backfills.resume(shop.user, backfill)
    nights.work()
    assert set(backfill.runs.values_list("state", flat=True)) == {"succeeded"}


def test_it_is_cancelled_and_resumed_without_running_a_date_twice(nights, shop, visitor):
    shop.publish(activity())
    backfill = start(shop, "activity", 1, 10)
    execute_run(nights.sent()[0].pk)
    with pytest.raises(UserError, match="may not run"):
        backfills.cancel(visitor, backfill)
    backfills.cancel(shop.user, backfill)
    nights.work()
    assert nights.states("activity") == ["succeeded", *["cancelled"] * 9]
    backfills.resume(shop.user, backfill)
    nights.work()
    assert nights.order == [("activity", day) for day in range(2, 11)]


def test_it_never_takes_the_last_place_and_tonights_runs_go_first(nights, shop, settings):
    settings.RUNS_AT_ONCE = 3
    shop.publish(activity(running={"concurrency": 8}))
    for code in ("a", "b"):
        shop.publish(activity(code=code, schedule={"at": "12:01"}))
    start(shop, "activity", 1, 9)
    assert len(nights.sent()) == 2
    nights.tick("10T12:01")
    assert [run.job.code for run in nights.sent()] == ["activity", "activity", "a"]
    execute_run(nights.sent()[0].pk)
    assert [run.job.code for run in nights.sent()] == ["activity", "a", "b"]


def test_retries_wait_twice_as_long_each_time_and_then_it_fails(nights, shop):
    shop.publish(activity(schedule={"at": "13:00"}, running={"retries": 2, "retry_seconds": 600}))
    shop.load("other\n1\n")
    seen = []
    for moment in ("10T13:00", "10T13:09", "10T13:11", "10T13:30", "10T13:32"):
        nights.at(moment)
        seen.append((Run.objects.get().attempt, Run.objects.get().state))
    assert seen == [(1, "waiting"), (1, "waiting"), (2, "waiting"), (2, "waiting"), (3, "failed")]


def test_it_goes_on_when_one_of_its_jobs_is_deleted(nights, shop):
    shop.publish(canvas(ONE_DAY))
    job = shop.publish(activity(source="sales"))
    start(shop, "clean", 7, 9, downstream=True)
    execute_run(nights.sent()[0].pk)
    deleting.delete_job(shop.user, job)
    nights.at("10T12:01")
    assert nights.states("clean") == ["succeeded"] * 3


def test_its_runs_are_cancelled_when_it_is_deleted_with_its_first_job(nights, shop):
    job = shop.publish(activity())
    other = shop.elsewhere(shop.user, "other")
    other.load()
    other.publish(activity(code="below", depends=[{"job": "shop.activity"}]))
    start(shop, "activity", 8, 9, downstream=True)
    deleting.delete_job(shop.user, job)
    assert nights.states("below") == ["cancelled"] * 2


def test_a_rerun_with_downstream_repeats_one_time_with_its_parameters_and_engine(nights, shop):
    job = shop.publish(activity(schedule={"every": {"hours": 1}}))
    shop.publish(reader("below", "activity"))
    order, at = runs.RunOrder(march(9), Engine.DUCKDB, {"region": "east"}), job.timetable.times(march(9))[3]
    steps = backfills.plan_rerun(shop.user, runs.create_run(shop.user, job, order, at))
    rerun = backfills.start(shop.user, steps, Backfill.Purpose.RERUN)
    assert list(rerun.runs.order_by("pk").values_list("job__code", "planned_at", "engine", "parameters")) == [
        ("activity", at, "duckdb", {"region": "east"}),
        ("below", None, "pandas", {}),
    ]


def test_its_pages_count_only_the_runs_that_one_may_see(nights, shop, teammate, browse):
    shop.publish(activity())
    shop.elsewhere(shop.user, "secret").publish(reader("hush", "shop.activity"))
    address = start(shop, "activity", 8, 9, downstream=True).get_absolute_url()
    for user, size in ((shop.user, 4), (teammate, 2)):
        assert f"0 of {size} runs done" in browse(user).get(address).text
        [row] = browse(user).get("/p/shop/runs/backfills/").context["listing"].table.paginated_rows
        assert row.record.progress.size == size
