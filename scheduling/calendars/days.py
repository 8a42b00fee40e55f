from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from django.utils.translation import gettext

from workbench.engine.errors import UserError

LABEL_LENGTH = 200


@dataclass(frozen=True)
class Day:
    workday: bool
    holiday: bool
    """A day off by the calendar's own word, as opposed to an ordinary weekend."""
    label: str | None = None


class Calendar(Protocol):
    def day(self, day: date) -> Day:
        """Raises `UserError` for a date that the calendar does not cover."""


FindCalendar = Callable[[str], Calendar]
"""By code. Raises `UserError`."""


@dataclass(frozen=True)
class Coverage:
    """What every calendar says of itself. Both ends are included."""

    code: str
    name: str
    first_day: date
    last_day: date

    def covers(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day

    def require(self, day: date) -> None:
        if not self.covers(day):
            raise UserError(
                gettext(
                    "The calendar “{code}” does not cover {day}: it runs from {first_day} to {last_day}."
                ).format(code=self.code, day=day, first_day=self.first_day, last_day=self.last_day)
            )
