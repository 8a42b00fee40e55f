"""Calendars by code. Built-in codes are upper case and custom ones lower case, so they never clash."""

from functools import lru_cache
from uuid import UUID

from scheduling.calendars.custom import Custom
from scheduling.calendars.models import CustomCalendar
from scheduling.calendars.national import National, all_national, find_national


def find_calendar(code: str) -> Custom | National:
    """A custom calendar costs one small query, which shows whether another process has changed it."""
    if code.islower():
        for stamp in CustomCalendar.objects.filter(code=code).values_list("stamp", flat=True):
            return _saved(code, stamp)
    return find_national(code)


@lru_cache(maxsize=64)
def _saved(code: str, stamp: UUID) -> Custom | National:
    calendar = CustomCalendar.objects.filter(code=code).first()
    return calendar.days if calendar else find_national(code)


def calendar_choices() -> list[tuple[str, str]]:
    """Codes and titles, the custom calendars first."""
    custom = CustomCalendar.objects.order_by("name").values_list("code", "name")
    return [(code, f"{name} ({code})") for code, name in custom] + national_choices()


def national_choices() -> list[tuple[str, str]]:
    return [(calendar.code, f"{calendar.name} ({calendar.code})") for calendar in all_national()]


def search_calendars(query: str) -> list[Custom | National]:
    """The custom ones first. Subdivisions are so many that only a search shows them."""
    words = query.casefold().split()
    every: list[Custom | National] = [calendar.days for calendar in CustomCalendar.objects.order_by("name")]
    every += (calendar for calendar in all_national() if words or "-" not in calendar.code)
    found = [it for it in every if all(word in f"{it.name} {it.code}".casefold() for word in words)]
    return sorted(found, key=lambda it: it.code.casefold() not in words)
