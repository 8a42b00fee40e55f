"""A custom calendar as a value: a usual week or a built-in calendar, and the dates that differ from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import TypedDict

from scheduling.calendars.days import Coverage, Day
from scheduling.calendars.national import find_national


class Change(TypedDict, total=False):
    workday: bool
    label: str
    """Empty to take a label away."""


@dataclass(frozen=True)
class Custom(Coverage):
    base: str
    days_off: frozenset[int]
    """1 is Monday. Unused where there is a base."""
    changes: Mapping[str, Change]
    """By ISO date."""

    def day(self, day: date) -> Day:
        self.require(day)
        usual = self.usual(day)
        if not (change := self.changes.get(day.isoformat())):
            return usual
        workday = change.get("workday", usual.workday)
        holiday = not workday and (usual.workday or usual.holiday)
        return Day(workday, holiday, change.get("label", usual.label) or None)

    def usual(self, day: date) -> Day:
        if self.base:
            return find_national(self.base).day(day)
        return Day(day.isoweekday() not in self.days_off, holiday=False)

    def labels(self) -> list[str]:
        own = {label for change in self.changes.values() if (label := change.get("label"))}
        return sorted(own.union(find_national(self.base).labels() if self.base else ()))
