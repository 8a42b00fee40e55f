import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from scheduling.attempts import Attempt
from scheduling.staleness import hashing, marks, watching
from scheduling.staleness.models import Cause, Fingerprint, Recheck, Watch
from tests.scheduling.staleness.late import ROWS, append, build, build_layers, load, march, stale, stale_days
from tests.workshop import SPEND, activity, canvas
from workbench.catalog import writing
from workbench.catalog.models import Version


def test_a_late_row_marks_exactly_the_results_that_cover_its_day(shop):
    build(shop)
    assert stale_days() == []
    append(shop, 6)
    append(shop, 13)
    assert stale_days() == [6, 8]
    for cause in Cause.objects.all():
        assert (cause.changed_days, cause.removed, cause.version.number) == ([march(6)], [], 2)


@pytest.mark.parametrize(
    ("rows", "marked"),
    [
        (ROWS[::-1], []),
        ([(customer, day, f"{amount}.00") for customer, day, amount in ROWS] + [(1, 20, 0.25)], []),
        ([*ROWS, (1, 20, "1e300")], []),
        ([*ROWS, ROWS[2], ROWS[2]], [4]),
        ([(1, day, 100 if day == 3 else 10) for day in range(1, 13)], [4]),
        ([(1, day, -10 if day == 3 else 10) for day in range(1, 13)], [4]),
        ([(10, 3, 1) if row[1] == 3 else row for row in ROWS], [4]),
    ],
    ids=["reordered", "decimal", "float", "duplicated", "scaled", "negated", "swapped"],
)
def test_a_rewrite_marks_only_the_days_whose_content_differs(shop, rows, marked):
    build(shop)
    load(shop, rows)
    assert stale_days() == marked


def test_equal_rows_in_other_files_or_widened_by_an_append_mark_nothing(shop):
    build(shop)
    load(shop, ROWS[5:])
    load(shop, ROWS[:5], mode="append")
    assert stale_days() == []
    load(shop, [(1, 20, 0.5)], mode="append")
    assert stale_days() == []


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        ("9007199254740992,a,b", "9007199254740993,a,b", [10]),
        ("1,ab,c", "1,a,bc", [10]),
        ("0.0000001,a,b", "1e-7,a,b", []),
        ("-9223372036854775808,a,b", "9223372036854775807,a,b", [10]),
        ("10000000000000000,a,b", "1e16,a,b", []),
        ("0.25,a,b", "0.025,a,b", [10]),
        ("0,a,b", "-0e0,a,b", []),
        ("1,2024-01-01,b", "1,2024-01-01 00:00:00,b", []),
    ],
)
def test_values_are_compared_exactly_and_whatever_their_spelling(shop, before, after, marked):
    table = "customer,day,amount,left,right\n1,20240310,{}\n"
    shop.load(table.format(before))
    shop.publish(activity(date={"field": "day", "format": "yyyymmdd"}))
    shop.run()
    shop.load(table.format(after))
    assert stale_days() == marked


def test_a_new_field_marks_nothing(shop):
    build(shop)
    shop.load("note,amount,day,customer\n" + "".join(f"x,10,{march(day)},1\n" for _, day, _ in ROWS))
    assert stale_days() == []


def test_changing_an_undated_source_marks_nothing(shop):
    load(shop)
    shop.publish(activity(date=None, metrics=[SPEND | {"window": "all"}]))
    shop.publish(canvas())
    assert [shop.run(code).state for code in ("activity", "clean")] == ["succeeded"] * 2
    append(shop, 6)
    assert stale() == set()


def test_after_an_append_only_the_new_file_is_hashed_and_only_once(shop, monkeypatch):
    build(shop)
    append(shop, 6)
    stale()
    assert [fingerprint.file.rows for fingerprint in Fingerprint.objects.all()] == [1]
    monkeypatch.setattr(hashing, "sum_by_day", None)
    Watch.objects.update(seen_version=0)
    assert (stale_days(), Recheck.objects.count()) == ([6, 8], 0)


def test_rows_that_change_back_clear_the_mark(shop):
    build(shop)
    append(shop, 6)
    assert stale_days() == [6, 8]
    writing.restore(shop.user, shop.dataset("orders").versions.get(number=1))
    assert stale_days() == []


def test_a_new_result_clears_the_mark_and_restoring_the_old_one_brings_it_back(shop):
    [old] = build(shop, [6])
    append(shop, 6)
    assert stale_days() == [6]
    shop.run(day=march(6))
    assert stale_days() == []
    writing.restore(shop.user, old.written.get())
    assert stale_days() == [6]
    load(shop)
    assert stale_days() == []


def test_a_source_that_changes_while_the_run_is_going_marks_its_result(shop, monkeypatch):
    build(shop, [])
    commit = Attempt._commit

    def overtaken(*arguments):
        append(shop, 9)
        assert stale() == set()
        commit(*arguments)

    monkeypatch.setattr(Attempt, "_commit", overtaken)
    shop.run()
    assert stale_days() == [10]


def test_the_window_is_that_of_the_revision_that_ran(shop):
    build(shop, [10])
    shop.publish(activity(metrics=[SPEND | {"window": "all"}]))
    shop.run(day=march(11))
    append(shop, 1)
    assert stale_days() == [11]


def test_a_mark_goes_through_every_layer(shop):
    build_layers(shop)
    shop.publish(canvas(source="report", into="summary", code="sum_up"))
    shop.run("sum_up")
    append(shop, 9)
    assert stale() == {("activity", 10), ("clean", 10), ("sum_up", 10)}
    shop.run()
    assert stale() == {("clean", 10), ("sum_up", 10)}
    shop.run("clean")
    assert stale() == {("sum_up", 10)}
    shop.run("sum_up")
    assert stale() == set()


def test_a_repair_that_gives_equal_rows_clears_what_read_them(shop):
    build_layers(shop)
    load(shop, [(1, 9, 0)], mode="append")
    assert stale() == {("activity", 10), ("clean", 10)}
    shop.run()
    assert stale() == set()


def test_a_canvas_that_rewrites_a_table_is_a_commit_like_any_other(shop):
    load(shop)
    shop.publish(canvas())
    shop.run("clean")
    shop.publish(activity(source="sales"))
    shop.run()
    shop.run("clean")
    append(shop, 9)
    assert stale() == set()
    shop.run("clean")
    assert stale() == {("activity", 10)}


def test_a_dismissed_mark_takes_those_below_with_it_until_there_is_a_new_change(shop):
    build_layers(shop)
    append(shop, 9)
    stale()
    marks.dismiss(shop.user, shop.job(), march(10))
    append(shop, 20)
    assert stale() == set()
    append(shop, 9)
    assert stale() == {("activity", 10), ("clean", 10)}


def test_a_crash_in_the_middle_loses_nothing(shop, monkeypatch):
    build_layers(shop)
    stale()
    append(shop, 4, 9)
    record = marks.record

    def die(result, run, causes):
        record(result, run, causes)
        if causes:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(marks, "record", die)
        stale()
    assert stale() == {("activity", 4), ("activity", 10), ("clean", 10)}


def test_one_worker_is_sent_for_and_another_only_when_it_falls_silent(shop, monkeypatch):
    sent, now = [], timezone.now()
    monkeypatch.setattr(watching, "wake", lambda task, turn: sent.append(turn))
    watching.send_for_worker(now)
    assert sent == []
    load(shop)
    for seconds in (0, 2, 300):
        watching.send_for_worker(now + timedelta(seconds=seconds))
    lost, live = sent
    watching.examine(lost)
    assert watching.is_behind(now)
    watching.examine(live)
    assert not watching.is_behind(now)


def test_a_commit_that_shows_after_a_later_one_is_not_missed(shop, monkeypatch):
    build(shop)
    stale()
    append(shop, 6)
    slow, unseen = Version.objects.latest("pk"), watching._unseen
    load(shop, code="other")
    with monkeypatch.context() as patch:
        patch.setattr(watching, "_unseen", lambda watch: unseen(watch).exclude(pk=slow.pk))
        assert stale_days() == []
    assert stale_days() == [6, 8]


def test_a_file_that_cannot_be_read_is_tried_again_later(shop, storage):
    build(shop)
    append(shop, 6)
    file = storage / shop.dataset("orders").files.latest("pk").name
    hidden = file.rename(storage / "hidden")
    assert stale_days() == []
    assert not watching.is_behind(timezone.now())
    hidden.rename(file)
    Recheck.objects.update(due_at=timezone.now())
    assert stale_days() == [6, 8]


@pytest.mark.parametrize("seed", range(3))
def test_the_stale_results_are_those_whose_covered_days_changed(shop, seed):
    chance, rows = random.Random(seed), list(ROWS)
    read = {run.business_date.day: list(rows) for run in build(shop)}

    def window(rows, last):
        return Counter(row for row in rows if last - 3 < row[1] <= last)

    for _ in range(10):
        row = (1, chance.randint(1, 12), chance.choice([10, 20]))
        match chance.choice(["append", "drop", "shuffle", "reset", "run"]):
            case "append":
                rows.append(row)
                load(shop, [row], mode="append")
            case "run":
                read[row[1]] = list(rows)
                shop.run(day=march(row[1]))
            case other:
                rows = list(ROWS) if other == "reset" else chance.sample(rows, len(rows) - (other == "drop"))
                load(shop, rows)
        if chance.random() < 0.7:
            changed = [day for day, then in read.items() if window(then, day) != window(rows, day)]
            assert stale_days() == sorted(changed)
