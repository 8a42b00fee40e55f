"""One month of a calendar, as its page draws it."""

import calendar as gregorian
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.translation import gettext

from scheduling.calendars.custom import Custom
from scheduling.calendars.days import Day
from scheduling.calendars.national import National


@dataclass(frozen=True)
class Cell:
    date: date
    day: Day | None
    """None if the calendar does not cover it."""

    @property
    def style(self) -> str:
        if self.day is None:
            return "not-covered"
        return "workday" if self.day.workday else "holiday" if self.day.holiday else "day-off"

    @property
    def state(self) -> str:
        if self.day is None:
            return gettext("Not covered")
        return (
            gettext("Workday")
            if self.day.workday
            else gettext("Holiday")
            if self.day.holiday
            else gettext("Day off")
        )


def cell_of(calendar: Custom | National, day: date) -> Cell:
    return Cell(day, calendar.day(day) if calendar.covers(day) else None)


@dataclass(frozen=True)
class Month:
    calendar: Custom | National
    first: date

    @classmethod
    def nearest(cls, calendar: Custom | National, year: str, month: str, today: date) -> "Month":
        """The covered month that is closest to the one asked for, or else to today."""
        wanted = today
        with suppress(ValueError, OverflowError):
            wanted = date(int(year), int(month), 1)
        return cls(calendar, min(max(wanted, calendar.first_day), calendar.last_day).replace(day=1))

    @property
    def weeks(self) -> list[list[Cell | None]]:
        return [
            [cell_of(self.calendar, self.first.replace(day=number)) if number else None for number in week]
            for week in gregorian.Calendar().monthdayscalendar(self.first.year, self.first.month)
        ]

    @property
    def previous(self) -> date | None:
        return self.first - timedelta(1) if self.first > self.calendar.first_day else None

    @property
    def next(self) -> date | None:
        first = (self.first + timedelta(31)).replace(day=1)
        return first if first <= self.calendar.last_day else None

    @property
    def years(self) -> range:
        return range(self.calendar.first_day.year, self.calendar.last_day.year + 1)

    @property
    def months(self) -> list[date]:
        return [self.first.replace(month=month) for month in range(1, 13)]
