from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from scheduling.calendars.finding import find_calendar
from scheduling.day_conditions import check_conditions
from scheduling.schedules import Schedule
from scheduling.timetable import Timetable
from workbench.engine.errors import Invalid

NEW_YORK = ZoneInfo("America/New_York")
WEEKEND = {"name": "Weekend", "when": {"field": "weekday", "op": "in", "value": [6, 7]}, "type": "dry_run"}
OFF = {
    "name": "Off",
    "when": {"field": "workday", "op": "eq", "value": False},
    "calendar": "GB",
    "type": "paused",
}


def timetable(zone=NEW_YORK, **schedule):
    return Timetable(Schedule.parse(schedule), zone, find_calendar)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def upcoming(start, count, **schedule):
    plans = islice(timetable(**schedule).after(utc(start)), count)
    return [f"{p.business_date:%m-%d} {p.run_at.astimezone(NEW_YORK):%m-%d %H:%M %z}" for p in plans]


@pytest.mark.parametrize("spelling", [lambda h: {"at": f"0{h}:30"}, lambda h: {"cron": f"30 {h} * * *"}])
@pytest.mark.parametrize(
    ("hour", "start", "expected"),
    [
        (2, "2025-03-08", ["03-07 03-08 02:30 -0500", "03-08 03-09 03:00 -0400", "03-09 03-10 02:30 -0400"]),
        (1, "2025-11-01", ["10-31 11-01 01:30 -0400", "11-01 11-02 01:30 -0400", "11-02 11-03 01:30 -0500"]),
    ],
)
def test_a_clock_change_neither_skips_nor_repeats_a_business_date(spelling, hour, start, expected):
    assert upcoming(start, 3, **spelling(hour)) == expected


def test_within_the_repeated_hour_its_first_time_is_past():
    assert upcoming("2025-11-02T06:10", 1, at="01:30") == ["11-02 11-03 01:30 -0500"]


def test_an_hourly_schedule_runs_once_for_each_hour_that_the_clock_shows():
    hourly = timetable(every={"hours": 1})
    assert [len(hourly.times(date(2025, *day))) for day in ((3, 8), (3, 9), (11, 1))] == [23, 24, 24]


@pytest.mark.parametrize(
    ("schedule", "run_times", "words"),
    [
        (
            {"at": "06:00", "weekdays": [1, 5]},
            ["02-02 06:00", "02-05 06:00"],
            "Weekly on Monday, Friday at 06:00",
        ),
        ({"at": "06:00", "days": [31]}, ["02-29 06:00", "03-31 06:00"], "Monthly on day 31 at 06:00"),
        (
            {"at": "06:00", "days": [2, "last"]},
            ["02-02 06:00", "02-29 06:00"],
            "Monthly on day 2, last at 06:00",
        ),
        (
            {"every": {"minutes": 45}, "at": "23:00"},
            ["02-01 23:00", "02-01 23:45", "02-02 23:00"],
            "Every 45 minutes from 23:00",
        ),
        ({"cron": "0 0 1 3 *"}, ["03-01 00:00"], "At 00:00 on March 1"),
        (
            {"at": "06:00", "start": "2024-03-01", "end": "2024-03-01"},
            ["03-02 06:00", None],
            "Daily at 06:00",
        ),
        ({"on_data": True}, [None], "Whenever an input gets new data"),
    ],
)
def test_each_rhythm(schedule, run_times, words):
    plans = timetable(UTC, **schedule).after(utc("2024-02-01T12:00"))
    assert [(p := next(plans, None)) and f"{p.run_at:%m-%d %H:%M}" for _ in run_times] == run_times
    assert Schedule.parse(schedule).in_words() == words


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ({"at": "24:00"}, "not a time of day"),
        ({"cron": "61 * * * *"}, "from 0 to 59"),
        ({"cron": "* * * *"}, "five parts"),
        ({"cron": "0 0 30 2 *"}, "one that the month has|never"),
        ({"at": "02:00", "cron": "* * * * *"}, "one of"),
        ({}, "one of"),
        ({"every": {}}, "hours or minutes"),
        ({"at": "02:00", "start": "2024-02-01", "end": "2024-01-01"}, "before it starts"),
    ],
)
def test_a_wrong_schedule_is_refused_with_its_cause(schedule, cause):
    with pytest.raises(Invalid, match=cause):
        Schedule.parse(schedule)


def types(**schedule):
    """From Friday 2024-05-24 to the Tuesday after a bank holiday."""
    table = timetable(at="02:00", **schedule)
    return [table.verdict(date(2024, 5, 24) + timedelta(n)).type for n in range(5)]


def test_the_first_condition_that_matches_the_business_date_wins():
    assert types(conditions=[WEEKEND, OFF]) == ["normal", "dry_run", "dry_run", "paused", "normal"]
    assert types(conditions=[OFF, WEEKEND]) == ["normal", "paused", "paused", "paused", "normal"]


def test_conditions_apply_only_while_the_type_is_normal():
    assert set(types(type="paused", conditions=[WEEKEND])) == {"paused"}


@pytest.mark.parametrize(
    ("when", "paused"),
    [
        ({"field": "date", "op": "between", "value": ["2024-05-25", "2024-05-26"]}, [1, 2]),
        (
            {"all": [{"field": "month", "op": "eq", "value": 5}, {"field": "day", "op": "gt", "value": 27}]},
            [4],
        ),
        ({"field": "holiday", "op": "eq", "value": True}, [3]),
        ({"field": "label", "op": "not_contains", "value": "Bank"}, [0, 1, 2, 4]),
        ({"field": "label", "op": "not_empty"}, [3]),
    ],
)
def test_what_a_condition_can_test(when, paused):
    assert [
        at for at, type in enumerate(types(conditions=[OFF | {"when": when}])) if type == "paused"
    ] == paused


def test_a_date_that_the_calendar_does_not_cover_is_an_error():
    assert "cannot be tested" in timetable(at="02:00", conditions=[OFF]).verdict(date(2500, 1, 1)).error


def test_a_wrong_condition_is_placed(db):
    wrong = [
        OFF | {"calendar": None},
        OFF | {"calendar": "XX"},
        WEEKEND | {"when": {"field": "x", "op": "empty"}},
    ]
    findings = check_conditions(Schedule.parse({"at": "02:00", "conditions": wrong}), find_calendar, {})
    assert [finding.place[1:] for finding in findings] == [(0, "calendar"), (1, "calendar"), (2, "when")]
