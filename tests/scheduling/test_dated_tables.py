"""A table that each business date overwrites, and what its readers get."""

import pytest

from scheduling import actions, backfills, runs, undoing
from scheduling.attempts import Attempt
from scheduling.models import Backfill
from scheduling.tasks import execute_run
from tests.scheduling.nights import march
from tests.scheduling.test_backfills import ONE_DAY, start
from tests.workshop import activity, canvas, daily, workflow

AT_ONE, AT_TWO = {"at": "01:00"}, {"at": "02:00"}
TENTH = {"field": "day", "op": "eq", "value": 10}
SPENT = {9: [(1, 7)], 10: [(2, 11)], 11: [(2, 17)]}


def results(shop, *days):
    return {day: shop.rows("activity", march(day)) for day in days}


@pytest.mark.parametrize(
    "writers",
    [
        [canvas(ONE_DAY, schedule=AT_ONE)],
        [canvas(), workflow(daily(outputs={"out": "own"}), schedule=AT_ONE)],
        [canvas(into="own"), workflow(daily(into={"dataset": "sales", "mode": "full"}), schedule=AT_ONE)],
        [canvas(ONE_DAY, code="first", into="day", schedule=AT_ONE), canvas(source="day", schedule=AT_ONE)],
    ],
    ids=["canvas", "node", "full update", "through another table"],
)
def test_a_reader_that_is_behind_gets_the_version_of_its_own_date(nights, shop, writers):
    for writer in writers:
        shop.publish(writer)
    job = shop.publish(activity(source="sales", schedule=AT_TWO))
    actions.set_paused(shop.user, job, True)
    nights.at("12T02:00")
    actions.set_paused(shop.user, job, False)
    nights.work()
    assert results(shop, 10, 11) == {10: SPENT[10], 11: SPENT[11]}


def test_a_resumed_backfill_reads_what_was_written_for_the_failed_date(nights, shop):
    shop.publish(canvas(ONE_DAY))
    shop.publish(activity(source="sales"))
    backfill = start(shop, "clean", 9, 10, downstream=True)
    execute_run(nights.sent()[0].pk)
    Attempt.claim(nights.sent()[0].pk).fail("A blip.", final=True)
    nights.work()
    backfills.resume(shop.user, backfill)
    nights.work()
    assert results(shop, 9, 10) == {9: SPENT[9], 10: SPENT[10]}


def test_a_backfill_between_a_writer_and_its_reader_does_not_change_what_that_reads(nights, shop):
    writer = shop.publish(canvas(ONE_DAY, schedule=AT_ONE))
    shop.publish(activity(source="sales", schedule=AT_TWO))
    nights.at("11T01:00")
    steps = backfills.plan(shop.user, writer, march(9), march(9), downstream=True)
    backfills.start(shop.user, steps, Backfill.Purpose.BACKFILL, insist=True)
    nights.work()
    nights.at("11T02:00")
    assert results(shop, 9, 10) == {9: SPENT[9], 10: SPENT[10]}


@pytest.mark.parametrize("has_earlier", [True, False])
def test_a_date_that_wrote_nothing_takes_an_earlier_one_and_never_a_later(nights, shop, has_earlier):
    shop.publish(canvas(ONE_DAY, schedule=AT_ONE | {"conditions": [{"when": TENTH, "type": "paused"}]}))
    job = shop.publish(activity(source="sales", schedule=AT_TWO))
    if has_earlier:
        shop.run("clean", march(9))
    nights.at("12T02:00")
    actions.mark_success(shop.user, shop.job("clean").runs.get(business_date=march(10)))
    nights.work()
    run = job.runs.get(business_date=march(10))
    if has_earlier:
        assert shop.rows("activity", march(10)) == SPENT[9]
        assert run.log.filter(text__contains="The one used is for 2024-03-09, 1 day older.").exists()
    else:
        assert "no rows made for 2024-03-10 or earlier. Run shop.clean for that date" in run.error


def test_an_undone_version_is_not_read(nights, shop):
    shop.publish(canvas(ONE_DAY, schedule=AT_ONE))
    shop.publish(activity(source="sales", schedule=AT_TWO))
    ninth = shop.run("clean", march(9)).written.get()
    nights.at("11T01:00")
    undoing.restore(shop.user, ninth, seen=2)
    nights.at("11T02:00")
    assert shop.rows("activity", march(10)) == SPENT[9]


def test_a_table_that_is_the_same_on_any_date_is_read_as_it_is(nights, shop):
    shop.publish(canvas())
    shop.publish(activity(source="sales", schedule={"at": "13:00"}))
    shop.run("clean", march(10))
    nights.at("10T13:00")
    assert shop.rows("activity", march(9)) == [(1, 7)]


def test_a_run_without_its_writer_reads_the_table_as_it_is_and_says_that_it_is_later(nights, shop):
    shop.publish(canvas(ONE_DAY))
    shop.publish(activity(source="sales"))
    shop.run("clean", march(9))
    now = shop.run("clean", march(10)).written.get()
    for begin in (lambda: shop.run(day=march(9)), lambda: start(shop, "activity", 9, 9)):
        begin()
        nights.work()
        assert nights.last("activity").inputs.get().version == now
        assert "It was made for 2024-03-10, a later date than 2024-03-09." in nights.log("activity")


SIX_HOURLY = {"every": {"hours": 6}}
OFTEN = {
    "clean": [canvas(ONE_DAY, schedule=SIX_HOURLY)],
    "nightly": [
        canvas(into="own"),
        workflow(daily(into={"dataset": "sales", "mode": "full"}), schedule=SIX_HOURLY),
    ],
}


@pytest.mark.parametrize("code", OFTEN)
def test_a_run_by_hand_for_times_to_come_does_not_overtake_their_scheduled_runs(nights, shop, code):
    nights.move_to("10T23:30")
    job = [shop.publish(each) for each in OFTEN[code]][-1]
    shop.publish(activity(source="sales", schedule={"at": "23:00"}))
    nights.at("11T00:30")
    runs.start_run(shop.user, job, runs.RunOrder(march(10)))
    nights.work()
    nights.at("11T23:00")
    assert [run.state for run in job.runs.filter(trigger="schedule")] == ["succeeded"] * 4
    assert shop.rows("activity", march(10)) == SPENT[10]


@pytest.mark.parametrize("code", OFTEN)
def test_a_run_that_gave_way_to_its_own_date_lets_its_dependents_start(nights, shop, code):
    nights.move_to("10T23:30")
    job = [shop.publish(each) for each in OFTEN[code]][-1]
    shop.publish(activity(source="sales", schedule={"at": "23:00"}))
    nights.tick("11T00:00")
    actions.pause(shop.user, first := job.runs.get())
    nights.at("11T23:00")
    actions.resume(shop.user, first)
    nights.work()
    assert (nights.states(code)[0], shop.rows("activity", march(10))) == ("superseded", SPENT[10])
