from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Protocol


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
