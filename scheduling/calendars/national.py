"""The built-in calendars. `holidays` is imported on first use, since every command imports this module."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from django.utils.translation import gettext

from scheduling.calendars.days import Coverage, Day
from workbench.engine.errors import UserError

_CODE = re.compile(r"([A-Z]{2})(?:-([A-Z0-9]{1,3}))?")
# These have given up moving workdays by decree, so their later years need no arrangement.
_NO_MORE_DECREES = ("AM", "BG", "TW", "UA")
# The library has India's movable feasts for these years alone, and only warns outside them.
_INDIAN_YEARS = (2001, 2035)
_LABEL_YEARS = 12
_WORKDAY, _WEEKEND = Day(True, False), Day(False, False)


@dataclass(frozen=True)
class National(Coverage):
    country: str
    subdivision: str | None

    def day(self, day: date) -> Day:
        self.require(day)
        return _year(self, day.year)[day]

    def labels(self) -> list[str]:
        """Those of the latest covered year that has begun."""
        days = _year(self, min(date.today().year, self.last_day.year)).values()
        return sorted({name for day in days if day.label for name in day.label.split("; ")})

    def has_label(self, label: str) -> bool:
        """Some, such as an observed day's, come only once in several years."""
        now = min(date.today().year, self.last_day.year)
        years = range(
            max(now - _LABEL_YEARS, self.first_day.year), min(now + _LABEL_YEARS, self.last_day.year) + 1
        )
        labels = (day.label for year in years for day in _year(self, year).values() if day.label)
        return any(label in (each, *each.split("; ")) for each in labels)


@cache
def find_national(code: str) -> National:
    from holidays.registry import COUNTRIES

    found = _CODE.fullmatch(code)
    if not found or all(found[1] != entry[1] for entry in COUNTRIES.values()):
        raise UserError(
            gettext(
                "There is no calendar “{code}”. "
                "Use a country code such as CN, GB or US, or a custom calendar's."
            ).format(code=code)
        )
    country, subdivision = found.groups()
    rules = _rules(country)
    if subdivision and subdivision not in rules.subdivisions:
        known = ", ".join([country, *_subdivision_codes(country, rules)])
        raise UserError(
            gettext("There is no calendar “{code}”. That country has {known}.").format(code=code, known=known)
        )
    first, last = _years(country, rules)
    return National(
        code,
        _name(country, subdivision, rules),
        date(first, 1, 1),
        date(last, 12, 31),
        country,
        subdivision or ("ENG" if country == "GB" else None),
    )


@cache
def all_national() -> tuple[National, ...]:
    from holidays.registry import COUNTRIES

    countries = [entry[1] for entry in COUNTRIES.values()]
    codes = [code for each in countries for code in (each, *_subdivision_codes(each, _rules(each)))]
    found = map(find_national, codes)
    return tuple(sorted(found, key=lambda it: (find_national(it.country).name, "-" in it.code, it.name)))


@cache
def _rules(country: str) -> Any:
    """Holds no year, and is only asked about itself."""
    import holidays

    return holidays.country_holidays(country, expand=False)


def _subdivision_codes(country: str, rules: Any) -> list[str]:
    return [code for part in rules.subdivisions if _CODE.fullmatch(code := f"{country}-{part}")]


def _name(country: str, subdivision: str | None, rules: Any) -> str:
    from holidays.registry import COUNTRIES

    joined = next(entry[0] for entry in COUNTRIES.values() if entry[1] == country)
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", joined)
    name = re.sub(r" (And|Of|The)\b", lambda word: word[0].lower(), name)
    if subdivision:
        aliases = (alias for alias, code in rules.subdivisions_aliases.items() if code == subdivision)
        return f"{name}: {max(aliases, key=len, default=subdivision)}"
    return f"{name}: England and Wales" if country == "GB" else name


def _years(country: str, rules: Any) -> tuple[int, int]:
    """Where a yearly decree moves workdays, the library's years past the last decree are guesses."""
    if country == "IN":
        return _INDIAN_YEARS
    decreed = [
        year
        for year, entries in getattr(rules, "special_public_holidays", {}).items()
        # A moved day names two dates, and so has more parts than a month, a day and a name.
        if any(len(entry) > 3 for entry in (entries if isinstance(entries[0], tuple) else [entries]))
    ]
    if not decreed or country in _NO_MORE_DECREES:
        return rules.start_year, rules.end_year
    return min(decreed) if country == "CN" else rules.start_year, max(decreed)


@lru_cache(maxsize=512)
def _year(calendar: National, year: int) -> dict[date, Day]:
    """The library's objects change as they are read, so threads share only this copy."""
    import holidays

    own = _rules(calendar.country).default_language or ""
    # A day can be moved across the new year.
    years = range(max(year - 1, calendar.first_day.year), min(year + 1, calendar.last_day.year) + 1)
    known = holidays.country_holidays(
        calendar.country,
        calendar.subdivision,
        years,
        expand=False,
        language=own if own.startswith("en") else "en_US",
    )
    days = {}
    day = date(year, 1, 1)
    while day.year == year:
        workday, label = known.is_working_day(day), known.get(day)
        days[day] = Day(workday, not workday, label) if label else _WORKDAY if workday else _WEEKEND
        day += timedelta(1)
    return days
