"""Time windows: which days a metric covers for a business date."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Literal, Self

from django.utils.translation import gettext, ngettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import Discriminator, Field, Tag, model_validator

from scheduling.calendars.days import FindCalendar
from tags.offline.calendar_windows import Labelled, Workdays, dates_of
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError

MAX_DAYS = 36_600
Period = Literal["week", "month", "quarter", "year"]


class DaysBack(Definition):
    """0 is the business date."""

    start: int = Field(alias="from", ge=0, le=MAX_DAYS)
    end: int = Field(alias="to", ge=0, le=MAX_DAYS)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start < self.end:
            raise UserError(
                gettext("Give the earlier day first: from {end} to {start} days back.").format(
                    end=self.end, start=self.start
                )
            )
        return self


class ThisPeriod(Definition):
    this: Period


class PreviousPeriod(Definition):
    previous: Period


def _branch(data: object) -> str | None:
    if isinstance(data, int | str):
        return "<days>" if type(data) is int else "<all>" if data == "all" else None
    keys = data if isinstance(data, dict) else getattr(data, "__dict__", {})
    return next((f"<{key}>" for key in ("this", "previous", "workdays", "labelled") if key in keys), "<back>")


Window = Annotated[
    Annotated[int, Field(ge=1, le=MAX_DAYS), Tag("<days>")]
    | Annotated[Literal["all"], Tag("<all>")]
    | Annotated[DaysBack, Tag("<back>")]
    | Annotated[ThisPeriod, Tag("<this>")]
    | Annotated[PreviousPeriod, Tag("<previous>")]
    | Annotated[Workdays, Tag("<workdays>")]
    | Annotated[Labelled, Tag("<labelled>")],
    Discriminator(
        _branch,
        custom_error_type="window",
        custom_error_message=(
            "A window is a number of days, all, {from, to}, {this}, {previous}, "
            "{workdays, calendar} or {labelled, calendar}"
        ),
    ),
]


@dataclass(frozen=True)
class Days:
    """Both ends are included. All history has no first day."""

    first: date | None
    last: date

    def __contains__(self, day: date) -> bool:
        return (self.first or date.min) <= day <= self.last


def days_of(window: Window, business_date: date, find_calendar: FindCalendar) -> list[Days]:
    """Ranges that are in order and do not touch. Only a calendar's window has more than one."""
    if isinstance(window, Workdays | Labelled):
        dates = dates_of(window, business_date, find_calendar(window.calendar))
        return union(Days(day, day) for day in dates)
    return [_range_of(window, business_date)]


def _range_of(window: Window, business_date: date) -> Days:
    match window:
        case int():
            return Days(business_date - timedelta(window - 1), business_date)
        case DaysBack():
            return Days(business_date - timedelta(window.start), business_date - timedelta(window.end))
        case ThisPeriod():
            return Days(_period_start(window.this, business_date), business_date)
        case PreviousPeriod():
            last = _period_start(window.previous, business_date) - timedelta(1)
            return Days(_period_start(window.previous, last), last)
        case _:
            return Days(None, business_date)


def union(windows: Iterable[Days]) -> list[Days]:
    """The same days, as ranges that are in order and do not touch."""
    merged: list[Days] = []
    for days in sorted(windows, key=lambda days: days.first or date.min):
        if merged and ((days.first or date.min) - merged[-1].last).days <= 1:
            merged[-1] = Days(merged[-1].first, max(merged[-1].last, days.last))
        else:
            merged.append(days)
    return merged


def _period_start(period: Period, day: date) -> date:
    if period == "week":
        return day - timedelta(day.weekday())
    months = {"month": 1, "quarter": 3, "year": 12}[period]
    return date(day.year, day.month - (day.month - 1) % months, 1)


CALENDAR_PERIODS = {
    "this_week": _("This week"),
    "this_month": _("This month"),
    "this_quarter": _("This quarter"),
    "this_year": _("This year"),
    "previous_week": pgettext_lazy("window", "Previous week"),
    "previous_month": pgettext_lazy("window", "Previous month"),
    "previous_quarter": pgettext_lazy("window", "Previous quarter"),
    "previous_year": pgettext_lazy("window", "Previous year"),
}


def describe_in_sentence(window: Window) -> str:
    """Labels and calendar codes keep their case."""
    words = describe(window)
    return words[0].lower() + words[1:]


def describe(window: Window) -> str:
    match window:
        case Workdays() | Labelled():
            return gettext("Last {dates} of the calendar {calendar}").format(
                dates=window.dates_in_words, calendar=window.calendar
            )
        case int():
            return ngettext("Previous {count} day", "Previous {count} days", window).format(count=window)
        case DaysBack():
            return gettext("From {start} to {end} days back").format(start=window.start, end=window.end)
        case ThisPeriod():
            return str(CALENDAR_PERIODS[f"this_{window.this}"])
        case PreviousPeriod():
            return str(CALENDAR_PERIODS[f"previous_{window.previous}"])
        case _:
            return gettext("All history")
