"""Calendars by code. Built-in codes are upper case and custom ones lower case, so they never clash."""

from functools import lru_cache

from django.db import connection

from scheduling.calendars.custom import Custom
from scheduling.calendars.models import CustomCalendar
from scheduling.calendars.national import National, all_national, find_national


def find_calendar(code: str) -> Custom | National:
    """A custom calendar costs one small query, which shows whether another process has changed it."""
    if code.islower():
        # A scheduler tick asks thousands of times, and building a queryset costs far more than running it.
        with connection.cursor() as cursor:
            cursor.execute("SELECT stamp FROM calendars_customcalendar WHERE code = %s", [code])
            row = cursor.fetchone()
        if row:
            return _saved(code, row[0])
    return find_national(code)


@lru_cache(maxsize=64)
def _saved(code: str, stamp: object) -> Custom | National:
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
