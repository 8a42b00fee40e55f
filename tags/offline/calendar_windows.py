"""Windows that count only some of a calendar's dates."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import count, islice
from typing import Annotated

from django.utils.translation import gettext, ngettext
from pydantic import Field, StringConstraints

from scheduling.calendars.days import LABEL_LENGTH, Calendar, Day
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError

MAX_DATES = 1000
Count = Annotated[int, Field(ge=1, le=MAX_DATES, strict=True)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LABEL_LENGTH)]
CalendarCode = Annotated[str, StringConstraints(min_length=1)]


class Workdays(Definition):
    workdays: Count
    calendar: CalendarCode

    @property
    def length(self) -> int:
        return self.workdays

    @property
    def dates_in_words(self) -> str:
        return ngettext("{count} workday", "{count} workdays", self.workdays).format(count=self.workdays)

    def counts(self, day: Day) -> bool:
        return day.workday


class Labelled(Definition):
    labelled: Count
    label: Label | None = None
    """Without it, any label counts."""
    calendar: CalendarCode

    @property
    def length(self) -> int:
        return self.labelled

    @property
    def dates_in_words(self) -> str:
        if self.label:
            return ngettext(
                "{count} date labelled “{label}”", "{count} dates labelled “{label}”", self.labelled
            ).format(count=self.labelled, label=self.label)
        return ngettext("{count} labelled date", "{count} labelled dates", self.labelled).format(
            count=self.labelled
        )

    def counts(self, day: Day) -> bool:
        if not day.label:
            return False
        # Two holidays that fall on one date share its label.
        return not self.label or self.label in (day.label, *day.label.split("; "))


CalendarWindow = Workdays | Labelled


def dates_of(window: CalendarWindow, business_date: date, calendar: Calendar) -> list[date]:
    """The latest first. The business date is among them if it qualifies."""
    try:
        return list(islice(_going_back(window, business_date, calendar), window.length))
    except UserError as error:
        raise UserError(
            gettext("The last {dates} up to {day} cannot be found. {error}").format(
                dates=window.dates_in_words, day=business_date, error=error
            )
        ) from None


def _going_back(window: CalendarWindow, start: date, calendar: Calendar) -> Iterator[date]:
    """Ends with the calendar's own error, at the first date that it does not cover."""
    days = (start - timedelta(back) for back in count())
    return (day for day in days if window.counts(calendar.day(day)))
