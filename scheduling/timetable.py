"""When a schedule plans its runs. Time is always an argument."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from cronsim import CronSim
from pydantic import AfterValidator

from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError


def _time_of_day(text: str) -> str:
    if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", text):
        raise UserError(f"“{text}” is not a time of day. Write it like 02:30.")
    return text.zfill(5)


class Schedule(Definition):
    at: Annotated[str, AfterValidator(_time_of_day)]

    def in_words(self) -> str:
        return f"Daily at {self.at}"


@dataclass(frozen=True)
class Planned:
    run_at: datetime
    business_date: date


def planned_after(schedule: Schedule, zone: ZoneInfo, moment: datetime) -> Iterator[Planned]:
    """A time that the clock skips runs as soon as it has passed, and a repeated one the first time."""
    hour, minute = map(int, schedule.at.split(":"))
    for local in CronSim(f"{minute} {hour} * * *", moment.astimezone(zone)):
        # Within one zone Python compares wall clocks, which repeat.
        if (run_at := local.astimezone(UTC)) > moment:
            yield Planned(run_at, local.date() - timedelta(1))
