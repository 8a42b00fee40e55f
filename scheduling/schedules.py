"""When a job runs, as its definition states it."""

import re
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field, model_validator

from workbench.engine.conditions import Condition
from workbench.engine.definitions import Definition, Name
from workbench.engine.errors import UserError

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MAX_CONDITIONS = 50
_CRON_RANGES = {
    "Bad minute": "the minute is from 0 to 59",
    "Bad hour": "the hour is from 0 to 23",
    "Bad day-of-month": "the day is from 1 to 31, and one that the month has",
    "Bad month": "the month is from 1 to 12",
    "Bad day-of-week": "the weekday is from 0 to 7, where 1 is Monday and both 0 and 7 are Sunday",
}


class RunType(StrEnum):
    NORMAL = "normal"
    DRY_RUN = "dry_run"
    PAUSED = "paused"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


def _time_of_day(text: str) -> str:
    if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text):
        raise UserError(f"“{text}” is not a time of day. Write it like 02:30.")
    return text.zfill(5)


def _cron(text: str) -> str:
    if len(parts := text.split()) != 5:
        raise UserError(
            f"“{text}” is not a cron: it needs five parts, for minute, hour, day, month and weekday."
        )
    try:
        next(CronSim(text, datetime(2000, 1, 1)))
    except CronSimError as error:
        cause = _CRON_RANGES.get(str(error), str(error).lower())
        raise UserError(f"“{text}” is not a cron: {cause}.") from None
    except StopIteration:
        raise UserError(f"The cron “{text}” never comes.") from None
    return " ".join(parts)


TimeOfDay = Annotated[str, AfterValidator(_time_of_day)]


def _within_a_day(hours: int) -> int:
    if hours > 23:
        raise UserError("Enter at most 23 hours. For once a day, choose Daily, which takes a time of day.")
    return hours


class Every(Definition):
    hours: Annotated[int, Field(ge=1), AfterValidator(_within_a_day)] | None = None
    minutes: int | None = Field(default=None, ge=1, le=720)

    @model_validator(mode="after")
    def _one_unit(self) -> Self:
        if (self.hours is None) == (self.minutes is None):
            raise UserError("Give either hours or minutes.")
        return self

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
            raise UserError("Give one of: a time of day (at, or every), a cron, or on_data.")
        if (self.weekdays or self.days) and not by_clock:
            raise UserError("weekdays and days go with at or every.")
        if self.weekdays and self.days:
            raise UserError("Give weekdays or days of the month, not both.")
        if self.start and self.end and self.end < self.start:
            raise UserError(f"The schedule ends on {self.end}, before it starts on {self.start}.")
        return self

    def in_words(self) -> str:
        suffix = "" if self.type is RunType.NORMAL else f" ({self.type.label.lower()})"
        return self._rhythm() + suffix

    def _rhythm(self) -> str:
        if self.cron:
            return CronSim(self.cron, datetime(2000, 1, 1)).explain()
        if self.on_data:
            return "Whenever an input gets new data"
        on = ""
        if self.weekdays:
            on = f" on {', '.join(WEEKDAYS[day - 1] for day in sorted(set(self.weekdays)))}"
        elif self.days:
            on = f" on day {', '.join(map(str, self.days))}"
        if self.every is None:
            return f"{'Weekly' if self.weekdays else 'Monthly' if self.days else 'Daily'}{on} at {self.at}"
        count, unit = (self.every.hours, "hour") if self.every.hours else (self.every.minutes, "minute")
        return (
            f"Every {unit if count == 1 else f'{count} {unit}s'}{f' from {self.at}' if self.at else ''}{on}"
        )
