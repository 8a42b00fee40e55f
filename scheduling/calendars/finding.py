from dataclasses import dataclass
from datetime import date
from typing import Any

import holidays

from scheduling.calendars.days import Calendar, Day
from workbench.engine.errors import UserError


@dataclass(frozen=True)
class National:
    days: Any

    def day(self, day: date) -> Day:
        return Day(self.days.is_working_day(day), day in self.days, self.days.get(day))


def find_calendar(code: str) -> Calendar:
    country, _, subdivision = code.partition("-")
    try:
        return National(
            holidays.country_holidays(country, subdivision or ("ENG" if country == "GB" else None))
        )
    except NotImplementedError:
        raise UserError(f"There is no calendar “{code}”.") from None
