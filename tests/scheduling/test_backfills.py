import pytest
from django.core.management import call_command

from scheduling import actions, backfills, deleting, runs
from scheduling.models import Backfill, Run
from scheduling.reasons import reasons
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
    assert "Cancelled by owner, with its backfill.\nResumed by owner, with its" in nights.log("activity")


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
    assert list(
        rerun.runs.order_by("pk").values_list("job__code", "planned_at", "asked_engine", "parameters")
    ) == [
        ("activity", at, "duckdb", {"region": "east"}),
        ("below", None, "", {}),
    ]


def test_its_pages_count_only_the_runs_that_one_may_see(nights, shop, teammate, browse):
    shop.publish(activity())
    shop.elsewhere(shop.user, "secret").publish(reader("hush", "shop.activity"))
    address = start(shop, "activity", 8, 9, downstream=True).get_absolute_url()
    for user, size in ((shop.user, 4), (teammate, 2)):
        assert f"0 of {size} runs done" in browse(user).get(address).text
        [row] = browse(user).get("/p/shop/runs/backfills/").context["listing"].table.paginated_rows
        assert row.record.progress.size == size


NEW = "/p/shop/runs/backfills/new/"
PAST = {"job": "clean", "first": "2024-03-01", "last": "2024-03-09", "downstream": "on"}
IN_REGION = {"field": "region", "op": "eq", "value": "${region}"}


def test_it_warns_of_a_later_dates_rows_and_can_be_resumed_over_them(nights, shop, browse):
    shop.publish(canvas(ONE_DAY))
    shop.publish(activity(source="sales"))
    shop.run("clean", march(10))
    client, asked = browse(shop.user), PAST | {"first": "2024-03-09"}
    warning = "would write nothing to shop.sales for dates before 2024-03-10"
    assert warning in client.post(NEW, asked).text
    for harmless in ({"insist": "on"}, {"first": "2024-03-10", "last": "2024-03-10"}):
        assert "would write nothing" not in client.post(NEW, asked | harmless).text
    address = client.post(NEW, asked | {"start": ""}).url
    nights.work()
    assert "1 run was superseded" in client.get(address).text
    assert ": skipped, since run" in runs.outcome(shop.user, nights.last("activity"))
    client.post(f"{address}resume/", {"insist": ""})
    nights.work()
    assert "Finished: 2 of 2" in client.get(address).text
    assert shop.rows("activity", march(9)) == [(1, 7)]


def test_parameters_go_to_the_jobs_that_use_them(nights, shop, browse):
    shop.publish(canvas())
    shop.publish(activity(source="sales", filter=IN_REGION))
    client, asked = browse(shop.user), PAST | {"first": "2024-03-10", "last": "2024-03-10", "start": ""}
    assert list(client.post(NEW, asked).context["form"].errors) == ["parameter_region"]
    client.post(NEW, asked | {"parameter_region": "west"})
    nights.work()
    assert [run.parameters for run in Run.objects.order_by("pk")] == [{}, {"region": "west"}]
    assert shop.rows("activity", march(10)) == [(2, 11)]


@pytest.mark.parametrize("line", ["run --date 2024-03-09", "backfill --from 2024-03-09 --to 2024-03-09"])
def test_the_commands_name_force_and_a_parameter_that_no_job_uses(nights, shop, capsys, line):
    shop.publish(canvas(ONE_DAY, {"id": "region", "op": "filter", "filter": IN_REGION}))
    shop.run("clean", march(10), parameters={"region": "west"})
    words = f"{line} shop.clean --as owner --param region=east --param regoin=x".split()
    call_command(*words)
    said = capsys.readouterr().err
    assert ("Add --force" in said, "uses ${regoin}" in said, "uses ${region}" in said) == (True, True, False)
    call_command(*words, "--force")
    assert "--force" not in capsys.readouterr().err
    assert [row[2] for row in shop.rows("sales")] == [7]


def test_lists_show_an_automatic_repair_as_such(nights, shop, browse):
    steps = backfills.steps_for([(shop.publish(activity()), march(9))])
    backfills.start(None, steps, Backfill.Purpose.REPAIR)
    [row] = browse(shop.user).get("/p/shop/").context["recent"].rows
    assert (row.get_cell("trigger"), row.get_cell("requested_by")) == ("Repair", "Tagloom")


def test_a_run_marked_as_a_success_keeps_its_end_and_is_told_apart(nights, shop, browse):
    shop.publish(canvas())
    shop.publish(activity(source="sales"))
    run = shop.run()
    assert run.error == "shop.sales has no result. Run shop.clean first."
    nights.move_to("10T15:00")
    actions.mark_success(shop.user, run)
    assert nights.last("activity").duration == run.duration
    for page in ("", "offline-datasets/"):
        assert "Marked as success" in browse(shop.user).get(f"/p/shop/{page}").text
    assert "2024-03-10: Marked as success" in browse(shop.user).get("/p/shop/runs/?state=marked").text


def test_a_wait_counts_only_the_runs_that_one_may_see(nights, shop, teammate):
    secret, paused = shop.elsewhere(shop.user, "secret"), {"every": {"hours": 12}, "type": "paused"}
    secret.load()
    secret.publish(activity(schedule=paused))
    shop.publish(activity(schedule={"at": "13:00"}, depends=[{"job": "secret.activity"}]))
    nights.tick("11T13:00")
    run = shop.job().runs.get(business_date=march(10))
    assert "(and 1 more)" in reasons(shop.user, run)[0].text
    assert reasons(teammate, run)[0].text == "It waits for a job that you may not see."


def test_writing_over_leaves_the_table_with_the_last_date(nights, shop, browse):
    shop.publish(canvas(ONE_DAY))
    shop.run("clean", march(10))
    backfill = start(shop, "clean", 9, 10)
    nights.work()
    assert browse(shop.user).get(backfill.get_absolute_url()).context["progress"].status.name == "superseded"
    backfills.resume(shop.user, backfill, insist=True)
    nights.work()
    assert nights.order[2:] == [("clean", 9), ("clean", 10)]
    assert [row[2] for row in shop.rows("sales")] == [11, 13]
