"""Dates and times, in their usual spellings and in the user's own."""

import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.dateformats import DateFormat
from workbench.engine.reading.notation import Cell, Values
from workbench.engine.types import DATE, TIMESTAMP, Type

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NAMES = [*_MONTHS, *(month[:3] for month in _MONTHS), "sept"]
_MONTH_NUMBERS = pa.array([*range(1, 13), *range(1, 13), 9])
_YEAR, _ANY_YEAR = "(?P<year>[0-9]{4})", "(?P<year>[0-9]{4}|[0-9]{2})"
_MONTH, _DAY = "(?P<month>[0-9]{1,2})", "(?P<day>[0-9]{1,2})"
_NAME = f"(?P<name>(?i:{'|'.join(_MONTH_NAMES)}))[.]?"
_WEEKDAY = "(?:(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_FRACTION = "(?:[.,](?P<fraction>[0-9]{1,6})0*)?"
_OFFSET = "(?: ?(?P<utc>Z|UTC|GMT))?(?: ?(?P<sign>[-+])(?P<east>[0-9]{2})(?::?(?P<east_minutes>[0-9]{2}))?)?"
_TIME = (
    "(?:(?:T|(?P<gap>,? +))(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})"
    f"(?::(?P<second>[0-9]{{2}}){_FRACTION})?(?:[ \u202f]?(?P<half>[AaPp])[.]?[Mm][.]?)?{_OFFSET})?"
)
_PLAIN_ISO = "^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.][0-9]{1,6})?)?$"
_PLAIN_LENGTHS = pa.array([10, 19, *range(21, 27)], pa.int32())
_RANGE = np.array([datetime.min, datetime.max], "datetime64[us]")
_DAY_MICROS = 86_400_000_000


@dataclass(frozen=True)
class Style:
    spelled: str
    pattern: str
    first: str | None = None
    """Which of day and month comes first, in a style that has a twin with the other first."""


def _style(spelled: str, date: str, first: str | None = None) -> Style:
    return Style(spelled, f"^{date}{_TIME}$", first)


def _twins(mark: str, year: str) -> list[Style]:
    # With a short year and no zeros, `1.2.10` is more likely a version.
    width = "2" if year == "yy" and mark != "/" else "1,2"
    day, month = f"(?P<day>[0-9]{{{width}}})[{mark}]", f"(?P<month>[0-9]{{{width}}})[{mark}]"
    end = f"(?P<year>[0-9]{{{len(year)}}})"
    return [
        _style(f"dd{mark}mm{mark}{year}", day + month + end, "day"),
        _style(f"mm{mark}dd{mark}{year}", month + day + end, "month"),
    ]


_ISO = _style("yyyy-mm-dd", f"{_YEAR}-{_MONTH}-{_DAY}")
_USUAL = (
    _ISO,
    *(_style(f"yyyy{mark}mm{mark}dd", f"{_YEAR}[{mark}]{_MONTH}[{mark}]{_DAY}") for mark in "/."),
    _style("yyyy年mm月dd日", f"{_YEAR}年{_MONTH}月{_DAY}日"),
    *(style for mark in "/-." for year in ("yyyy", "yy") for style in _twins(mark, year)),
    _style("10 Mar 2024", f"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|[.])?[-/ ]?{_NAME},?[-/ ]?{_ANY_YEAR}"),
    _style("Mar 10, 2024", f"{_WEEKDAY}{_NAME}[- ]{_DAY}(?:st|nd|rd|th)?,?[- ]{_YEAR}"),
)


def date_styles(given: str | None, expected: bool) -> list[Style]:
    """The styles to try, the user's first. Where a date is `expected`, `20240310` is one too."""
    styles = [*_USUAL, _own_style(DateFormat.parse("yyyymmdd"))] if expected else list(_USUAL)
    if not given:
        return styles
    format = DateFormat.parse(given)
    first = format.units[0]
    return [
        _own_style(format),
        *(s for s in styles if first not in ("day", "month") or s.first in (None, first)),
    ]


def _own_style(format: DateFormat) -> Style:
    body = format.regex[1:-1].replace(r"(?:\.[0-9]+)?", _FRACTION)
    return Style(format.spelled, f"^{body}{_OFFSET if 'hour' in format.units else _TIME}$")


class Moment:
    def __init__(self, style: Style, wanted: Type | None, timezone: str) -> None:
        self.style, self.wanted, self.timezone = style, wanted, timezone
        self.has_offsets = self.has_short_years = self._has_times = False
        self.telling: Cell | None = None
        """A value that is another date when its day and month change places."""
        self._within_day: Cell | None = None

    def admit(self, values: Values) -> Cell | None:
        if (moments := self._plain_iso(values.texts)) is not None:
            self._has_times |= pc.max(pc.binary_length(values.texts)).as_py() > len("yyyy-mm-dd")
        elif misfit := values.first_unlike(self.style.pattern):
            return misfit
        else:
            parts = _Parts(values.texts, self.style.pattern)
            moments, valid = parts.moments(self.timezone)
            if misfit := values.first(~valid):
                return misfit
            self._has_times |= bool(parts.has("hour").any())
            self.has_offsets |= bool(parts.zoned.any())
            self.has_short_years |= bool(parts.short_year.any())
            self.telling = self.telling or values.first(parts.number("day") != parts.number("month"))
        self._within_day = self._within_day or values.first(moments.astype(np.int64) % _DAY_MICROS != 0)
        return None

    def settle(self) -> Type | Cell:
        if self.wanted == DATE:
            return self._within_day or DATE
        return TIMESTAMP if self._has_times or self.wanted else DATE

    def convert(self, texts: pa.Array, type: Type) -> pa.Array:
        if (moments := self._plain_iso(texts)) is None:
            moments, _ = _Parts(texts, self.style.pattern).moments(self.timezone)
        return pa.array(moments).cast(arrow_type(type))

    def _plain_iso(self, texts: pa.Array) -> np.ndarray | None:
        """The commonest spelling, which Arrow parses ten times faster than `_Parts`."""
        if self.style is not _ISO or not re.match(_PLAIN_ISO, texts[0].as_py()):
            return None
        # Of the spellings that Arrow takes, only these have such a length. A pattern costs more than parsing.
        if pc.is_in(pc.binary_length(texts), _PLAIN_LENGTHS).false_count:
            return None
        try:
            moments = texts.cast(pa.timestamp("us")).to_numpy()
        except pa.ArrowInvalid:
            return None
        return moments if moments.min() >= _RANGE[0] else None


def local_times(moments: pa.Array, timezone: str) -> pa.Array:
    """Instants, which are in UTC if they have no zone, as wall-clock times."""
    return pc.local_timestamp(moments.cast(pa.timestamp("us", timezone)))


class _Parts:
    """The pieces of texts that match a style's pattern."""

    def __init__(self, texts: pa.Array, pattern: str) -> None:
        found = pc.extract_regex(texts, pattern)
        self._groups = {field.name: group for field, group in zip(found.type, found.flatten(), strict=True)}
        self._absent = pa.repeat("", len(texts))
        self.zoned = self.has("utc") | self.has("sign")
        self.short_year = pc.binary_length(self._text("year")).to_numpy() == 2

    def has(self, name: str) -> np.ndarray:
        return pc.binary_length(self._text(name)).to_numpy() > 0

    def number(self, name: str) -> np.ndarray:
        return pc.ascii_lpad(self._text(name), 1, "0").cast(pa.int64()).to_numpy()

    def moments(self, timezone: str) -> tuple[np.ndarray, np.ndarray]:
        """Wall-clock times in the time zone, and which of them exist."""
        (days, valid_days), (seconds, valid_times) = self._days(), self._seconds()
        micros = pc.ascii_rpad(self._text("fraction"), 6, "0").cast(pa.int64()).to_numpy()
        moments = days.astype("datetime64[us]") + (seconds * 1_000_000 + micros).astype("timedelta64[us]")
        if self.zoned.any():
            moments = np.where(self.zoned, local_times(pa.array(moments), timezone).to_numpy(), moments)
        return moments, valid_days & valid_times & (moments >= _RANGE[0]) & (moments <= _RANGE[1])

    def _text(self, name: str) -> pa.Array:
        return self._groups.get(name, self._absent)

    def _days(self) -> tuple[np.ndarray, np.ndarray]:
        year, month = self.number("year"), self.number("month")
        year = year + self.short_year * np.where(year >= 69, 1900, 2000)
        if "name" in self._groups:
            month = _MONTH_NUMBERS.take(
                pc.index_in(pc.utf8_lower(self._text("name")), pa.array(_MONTH_NAMES))
            )
            month = month.fill_null(0).to_numpy()
        months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (self.number("day") - 1).astype("timedelta64[D]")
        return days, (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)

    def _seconds(self) -> tuple[np.ndarray, np.ndarray]:
        """From midnight, in UTC where there is an offset."""
        hour, minute, second = self.number("hour"), self.number("minute"), self.number("second")
        east, east_minutes, halved = self.number("east"), self.number("east_minutes"), self.has("half")
        valid = (hour <= np.where(halved, 12, 23)) & (minute < 60) & (second < 60)
        afternoon = np.asarray(pc.equal(pc.ascii_lower(self._text("half")), "p"))
        hour = np.where(halved, hour % 12 + 12 * afternoon, hour)
        offset = np.where(pc.equal(self._text("sign"), "-"), -1, 1) * (east * 60 + east_minutes)
        # `2024-03-10 09:00-10:00` is a span of time.
        valid &= ~(self.has("gap") & (offset < 0) & ~self.has("second") & ~self.has("utc"))
        return (hour * 60 + minute - offset) * 60 + second, valid & (east <= 14) & (east_minutes < 60)
