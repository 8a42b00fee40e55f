import pytest

from scheduling import actions, undoing
from scheduling.models import Backfill
from scheduling.staleness import repairs
from tests.scheduling.staleness.late import (
    ROWS,
    append,
    build,
    build_layers,
    load,
    march,
    stale,
    stale_days,
    work,
)
from tests.workshop import TODAY, activity, canvas
from workbench.catalog import writing
from workbench.engine.errors import UserError
from workbench.projects import access

AUTOMATIC = {"data": {"repair": "automatic"}}


def settle():
    """Beat and a worker, until they have nothing to do."""
    done = []
    for _ in range(4):
        stale()
        repairs.repair_automatically()
        done += work()
    return done


def test_one_click_repairs_a_project_upstream_first(shop):
    build_layers(shop)
    append(shop, 4, 9)
    stale()
    repair = repairs.repair_project(shop.user, shop.project)
    assert (repair.purpose, repair.requested_by) == (Backfill.Purpose.REPAIR, shop.user)
    assert work() == [("activity", 4), ("activity", 10), ("clean", 10)]
    assert (stale(), shop.rows("report")) == (set(), [(1, 31)])


def test_one_result_is_repaired_after_the_stale_one_that_it_was_made_from(shop):
    build_layers(shop)
    append(shop, 4, 9)
    stale()
    repairs.repair_job(shop.user, shop.job("clean"), march(10))
    assert work() == [("activity", 10), ("clean", 10)]
    assert stale() == {("activity", 4)}


def test_a_second_click_starts_nothing(shop):
    build(shop)
    append(shop, 6)
    stale()
    repairs.repair_job(shop.user, shop.job())
    with pytest.raises(UserError, match="has begun already"):
        repairs.repair_job(shop.user, shop.job())
    assert sorted(work()) == [("activity", 6), ("activity", 8)]


def test_a_date_that_the_schedule_does_not_plan_is_repaired_too(shop):
    build(shop, schedule={"cron": "0 2 1 1 *"})
    append(shop, 3)
    stale()
    repairs.repair_job(shop.user, shop.job())
    assert work() == [("activity", 4)]


def test_a_repair_needs_the_right_to_run_each_job_in_it(shop, visitor):
    build_layers(shop)
    append(shop, 9)
    stale()
    for asset in (shop.job("clean"), shop.dataset("report")):
        access.grant(shop.user, asset, visitor, access.Action.WRITE)
    with pytest.raises(access.Forbidden, match="activity, which has to be repaired first"):
        repairs.repair_job(visitor, shop.job("clean"))
    assert not Backfill.objects.exists()


def test_nothing_is_repaired_unasked(shop):
    build(shop)
    append(shop, 6)
    assert (settle(), stale_days()) == ([], [6, 8])


def test_automatic_repair_goes_down_the_layers_once(shop):
    build_layers(shop, **AUTOMATIC)
    append(shop, 9)
    assert settle() == [("activity", 10), ("clean", 10)]
    assert (stale(), shop.rows("report")) == (set(), [(1, 31)])
    assert {repair.requested_by for repair in Backfill.objects.all()} == {None}


def test_a_failed_automatic_repair_is_tried_again_only_for_a_new_change(shop):
    build(shop, [4], **AUTOMATIC)
    load(shop, [(1, day, "x") for _, day, _ in ROWS])
    assert (settle(), stale_days()) == ([("activity", 4)], [4])
    load(shop, [(1, 20, "x")], mode="append")
    assert settle() == []
    load(shop, [*ROWS, (1, 4, 1)])
    assert (settle(), stale_days()) == ([("activity", 4)], [])


def test_a_removed_day_is_never_repaired_automatically(shop):
    build(shop, **AUTOMATIC)
    load(shop, [*ROWS[:2], *ROWS[3:], (1, 4, 1)])
    assert (settle(), stale_days()) == ([("activity", 6)], [4])
    with pytest.raises(UserError, match="Nothing that you can repair"):
        repairs.repair_job(shop.user, shop.job())
    repairs.repair_job(shop.user, shop.job(), march(4))
    assert (work(), stale_days()) == ([("activity", 4)], [])


def test_a_removal_that_has_not_been_examined_yet_holds_an_automatic_repair(shop):
    build(shop, [4], **AUTOMATIC)
    append(shop, 4)
    stale()
    load(shop, ROWS[5:])
    repairs.repair_automatically()
    assert not Backfill.objects.exists()


def test_a_paused_job_is_repaired_once_it_is_resumed(shop):
    build(shop, [4], **AUTOMATIC)
    actions.set_paused(shop.user, shop.job(), True)
    append(shop, 4)
    assert settle() == []
    actions.set_paused(shop.user, shop.job(), False)
    assert settle() == [("activity", 4)]


def test_an_automatic_repair_does_not_undo_a_restore(shop):
    [old] = build(shop, [4], **AUTOMATIC)
    append(shop, 4)
    settle()
    writing.restore(shop.user, old.written.get())
    assert (settle(), stale_days()) == ([], [4])


def build_day_by_day(shop):
    load(shop)
    shop.publish(canvas({"id": "day", "op": "filter", "filter": TODAY}))
    shop.publish(activity(source="sales"))
    for day in (8, 9, 10):
        shop.run("clean", march(day))
        shop.run(day=march(day))


def test_a_table_that_each_date_overwrites_marks_and_repairs_by_date(shop):
    build_day_by_day(shop)
    assert stale() == set()
    append(shop, 9)
    for day in (9, 10):
        shop.run("clean", march(day), insist=True)
    assert stale() == {("activity", 9)}
    repairs.repair_project(shop.user, shop.project)
    assert (work(), stale()) == ([("activity", 9)], set())
    assert [shop.rows("activity", march(day)) for day in (8, 9, 10)] == [[(1, 10)], [(1, 11)], [(1, 10)]]


def test_undoing_one_dates_write_marks_that_date_alone(shop):
    build_day_by_day(shop)
    undoing.restore(shop.user, shop.dataset("sales").versions.get(number=2), seen=3)
    assert stale() == {("activity", 10)}
