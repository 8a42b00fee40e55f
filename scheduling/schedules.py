"""When a job runs, as its definition states it."""

import re
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from cronsim import CronSim, CronSimError
from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _
from pydantic import AfterValidator, Field, model_validator

from workbench.engine.conditions import Condition
from workbench.engine.definitions import Definition, Name
from workbench.engine.errors import UserError

WEEKDAYS = (_("Monday"), _("Tuesday"), _("Wednesday"), _("Thursday"), _("Friday"), _("Saturday"), _("Sunday"))
MAX_CONDITIONS = 50
_CRON_RANGES = {
    "Bad minute": _("the minute is from 0 to 59"),
    "Bad hour": _("the hour is from 0 to 23"),
    "Bad day-of-month": _("the day is from 1 to 31, and one that the month has"),
    "Bad month": _("the month is from 1 to 12"),
    "Bad day-of-week": _("the weekday is from 0 to 7, where 1 is Monday and both 0 and 7 are Sunday"),
}


class RunType(StrEnum):
    NORMAL = "normal"
    DRY_RUN = "dry_run"
    PAUSED = "paused"

    @property
    def label(self) -> str:
        return {"normal": gettext("Normal"), "dry_run": gettext("Dry run"), "paused": gettext("Paused")}[self]


def _time_of_day(text: str) -> str:
    if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text):
        raise UserError(gettext("“{text}” is not a time of day. Write it like 02:30.").format(text=text))
    return text.zfill(5)


def _cron(text: str) -> str:
    if len(parts := text.split()) != 5:
        raise UserError(
            gettext(
                "“{text}” is not a cron: it needs five parts, for minute, hour, day, month and weekday."
            ).format(text=text)
        )
    try:
        next(CronSim(text, datetime(2000, 1, 1)))
    except CronSimError as error:
        cause = _CRON_RANGES.get(str(error), str(error).lower())
        raise UserError(gettext("“{text}” is not a cron: {cause}.").format(text=text, cause=cause)) from None
    except StopIteration:
        raise UserError(gettext("The cron “{text}” never comes.").format(text=text)) from None
    return " ".join(parts)


TimeOfDay = Annotated[str, AfterValidator(_time_of_day)]


def _within_a_day(hours: int) -> int:
    if hours > 23:
        raise UserError(
            gettext("Enter at most 23 hours. For once a day, choose Daily, which takes a time of day.")
        )
    return hours


class Every(Definition):
    hours: Annotated[int, Field(ge=1), AfterValidator(_within_a_day)] | None = None
    minutes: int | None = Field(default=None, ge=1, le=720)

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if (self.hours is None) == (self.minutes is None):
            raise UserError(gettext("Give either hours or minutes."))
        return self

    def in_words(self) -> str:
        if self.hours:
            said = gettext("Every hour") if self.hours == 1 else gettext("Every {count} hours")
        else:
            said = gettext("Every minute") if self.minutes == 1 else gettext("Every {count} minutes")
        return said.format(count=self.hours or self.minutes)

    @property
    def step(self) -> int:
        """In minutes."""
        return self.minutes or 60 * (self.hours or 0)


class ScheduleCondition(Definition):
    name: Name = ""
    when: Condition
    calendar: str | None = None
    type: RunType


class Schedule(Definition):
    """`weekdays` and `days` name run dates. `start`, `end` and conditions test business dates."""

    at: TimeOfDay | None = None
    """With `every`, the first time of each day."""
    weekdays: list[Annotated[int, Field(ge=1, le=7)]] = []
    days: list[Annotated[int, Field(ge=1, le=31)] | Literal["last"]] = []
    every: Every | None = None
    cron: Annotated[str, AfterValidator(_cron)] | None = None
    on_data: bool = False
    start: date | None = None
    end: date | None = None
    type: RunType = RunType.NORMAL
    latest_only: bool = False
    conditions: list[ScheduleCondition] = Field(default=[], max_length=MAX_CONDITIONS)

    @model_validator(mode="after")
    def _one_rhythm(self) -> Self:
        by_clock = bool(self.at or self.every)
        if by_clock + bool(self.cron) + self.on_data != 1:
            raise UserError(gettext("Give one of: a time of day (at, or every), a cron, or on_data."))
        if (self.weekdays or self.days) and not by_clock:
            raise UserError(gettext("weekdays and days go with at or every."))
        if self.weekdays and self.days:
            raise UserError(gettext("Give weekdays or days of the month, not both."))
        if self.start and self.end and self.end < self.start:
            raise UserError(
                gettext("The schedule ends on {end}, before it starts on {start}.").format(
                    end=self.end, start=self.start
                )
            )
        return self

    def in_words(self) -> str:
        suffix = "" if self.type is RunType.NORMAL else f" ({self.type.label.lower()})"
        return self._rhythm() + suffix

    def _rhythm(self) -> str:
        if self.cron:
            return CronSim(self.cron, datetime(2000, 1, 1)).explain()
        if self.on_data:
            return gettext("Whenever an input gets new data")
        weekdays = pgettext("between weekdays", ", ").join(
            str(WEEKDAYS[day - 1]) for day in sorted(set(self.weekdays))
        )
        days = ", ".join(map(str, self.days))
        if self.every is None:
            if weekdays:
                return gettext("Weekly on {weekdays} at {at}").format(weekdays=weekdays, at=self.at)
            if days:
                return gettext("Monthly on day {days} at {at}").format(days=days, at=self.at)
            return gettext("Daily at {at}").format(at=self.at)
        said = self.every.in_words()
        if self.at:
            said = gettext("{every} from {at}").format(every=said, at=self.at)
        if weekdays:
            return gettext("{every} on {weekdays}").format(every=said, weekdays=weekdays)
        return gettext("{every} on day {days}").format(every=said, days=days) if days else said
