from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from scheduling import scheduler
from scheduling.models import Revision, Run
from scheduling.timetable import Schedule, planned_after
from tests.workshop import activity
from workbench.engine.errors import Invalid

NEW_YORK = ZoneInfo("America/New_York")


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("at", "start", "expected"),
    [
        (
            "02:30",
            "2025-03-08",
            ["03-07 03-08 02:30 -0500", "03-08 03-09 03:00 -0400", "03-09 03-10 02:30 -0400"],
        ),
        (
            "01:30",
            "2025-11-01",
            ["10-31 11-01 01:30 -0400", "11-01 11-02 01:30 -0400", "11-02 11-03 01:30 -0500"],
        ),
    ],
)
def test_a_clock_change_neither_skips_nor_repeats_a_business_date(at, start, expected):
    plans = islice(planned_after(Schedule(at=at), NEW_YORK, utc(start)), 3)
    assert [
        f"{p.business_date:%m-%d} {p.run_at.astimezone(NEW_YORK):%m-%d %H:%M %z}" for p in plans
    ] == expected


def test_publishing_within_the_repeated_hour_starts_nothing_for_the_past():
    second_one_ten = utc("2025-11-02T06:10")
    assert (
        str(next(planned_after(Schedule(at="01:30"), NEW_YORK, second_one_ten)).business_date) == "2025-11-02"
    )


@pytest.mark.parametrize("at", ["24:00", "2", "02:60", "noon"])
def test_a_wrong_time_of_day_is_refused(at):
    with pytest.raises(Invalid, match="not a time of day"):
        Schedule.parse({"at": at})


@pytest.fixture
def nightly(shop, time_machine):
    time_machine.move_to(utc("2024-03-10T12:00"))
    shop.load()
    return shop.publish(activity(schedule={"at": "02:00"}))


def dates():
    return [run.business_date.day for run in Run.objects.order_by("pk")]


def test_a_run_is_made_once_when_its_time_comes(nightly):
    scheduler.start_due_runs(utc("2024-03-11T01:59"))
    assert dates() == []
    for _ in range(2):
        scheduler.start_due_runs(utc("2024-03-11T02:00"))
    assert dates() == [10]


def test_dates_missed_in_downtime_are_made_up_in_order_though_it_was_republished(nightly, shop, time_machine):
    time_machine.move_to(utc("2024-03-13T09:00"))
    shop.publish(activity(name="Renamed", schedule={"at": "02:00"}))
    scheduler.start_due_runs(utc("2024-03-13T09:00"))
    assert dates() == [10, 11, 12]


def test_moving_the_time_earlier_skips_no_business_date(nightly, shop, time_machine):
    time_machine.move_to(utc("2024-03-11T01:30"))
    shop.publish(activity(schedule={"at": "01:00"}))
    scheduler.start_due_runs(utc("2024-03-12T01:00"))
    assert dates() == [10, 11]


def test_a_job_made_manual_stops(nightly, shop):
    shop.publish(activity())
    scheduler.start_due_runs(utc("2024-03-13T09:00"))
    assert dates() == []


def test_one_broken_job_does_not_stop_the_others(nightly, shop):
    shop.publish(activity(code="sound", schedule={"at": "02:00"}))
    Revision.objects.filter(job=nightly).update(data={"kind": "dataset"})
    scheduler.start_due_runs(utc("2024-03-11T02:00"))
    assert Run.objects.get().job.code == "sound"


def test_the_home_page_shows_what_failed_what_is_late_and_what_is_next(nightly, shop, browse, time_machine):
    shop.load("other\n1\n")
    failed = shop.run()
    page = browse(shop.user).get("/p/shop/").context
    assert (list(page["failed"]), len(page["upcoming"]), page["overdue"]) == ([failed], 1, [])
    shop.load()
    shop.run()
    time_machine.move_to(utc("2024-03-11T03:00"))
    page = browse(shop.user).get("/p/shop/").context
    assert (list(page["failed"]), page["upcoming"], len(page["overdue"])) == ([], [], 1)
