"""Date formats as people write them: `yyyymmdd`, `dd/MM/yyyy HH:mm`, or `%d/%m/%Y`."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from workbench.engine.errors import UserError
from workbench.engine.words import gettext

COMMON_FORMATS = ("yyyymmdd", "yyyy-mm-dd", "yyyy/mm/dd", "yyyy.mm.dd")
CENTURY_PIVOT = 69
CLOCK_LIMITS = {"hour": 24, "minute": 60, "second": 60}

_STRFTIME = {"%Y": "yyyy", "%y": "yy", "%m": "mm", "%d": "dd", "%H": "hh", "%M": "mi", "%S": "ss"}
_TOKEN = re.compile(r"yyyy|yy|mi|mm?|dd?|hh?|ss?|.", re.IGNORECASE | re.DOTALL)
_UNITS = {"y": "year", "m": "month", "d": "day", "h": "hour", "s": "second"}


@dataclass(frozen=True)
class Part:
    """A number in a format (`unit` is year, month, day, hour, minute or second), or else literal text."""

    text: str
    unit: str | None = None


def split_format(spelled: str) -> tuple[Part, ...]:
    """Letter case is free, so `mm` is the minute when it follows the hour, and else the month."""
    parts: list[Part] = []
    last_unit = None
    for token in _TOKEN.findall(re.sub(r"%.", lambda found: _STRFTIME.get(found[0], found[0]), spelled)):
        unit = None if token in "yY" else _UNITS.get(token[0].lower())
        if unit == "month" and (last_unit == "hour" or token.lower() == "mi"):
            unit = "minute"
        if unit is None and re.fullmatch(r"[A-SU-Za-z%]", token):
            raise UserError(
                gettext("“{spelled}” is not a date format: use yyyy, mm, dd, hh, mi and ss.").format(
                    spelled=spelled
                )
            )
        parts.append(Part(token, unit))
        last_unit = unit or last_unit
    return tuple(parts)


@dataclass(frozen=True)
class DateFormat:
    """A format that holds a whole date, and perhaps a time of day."""

    spelled: str
    parts: tuple[Part, ...]

    @classmethod
    def parse(cls, spelled: str) -> "DateFormat":
        parts = split_format(spelled.strip())
        units = [part.unit for part in parts if part.unit]
        if not {"year", "month", "day"} <= set(units) or len(set(units)) < len(units):
            raise UserError(
                gettext(
                    "“{spelled}” is not a date format: it needs a year, a month and a day, once each, as "
                    "in yyyy-mm-dd."
                ).format(spelled=spelled)
            )
        return cls(spelled.strip(), parts)

    @property
    def units(self) -> list[str]:
        """The units of `regex`'s groups, in order."""
        return [part.unit for part in self.parts if part.unit]

    @property
    def short_year(self) -> bool:
        """Two-digit years from 69 are 19xx, and the rest 20xx."""
        return any(part.text.lower() == "yy" for part in self.parts)

    @property
    def regex(self) -> str:
        """Matches a whole value, in RE2 and Python alike, with one named group for each unit."""
        return "^" + "".join(self._piece(index) for index in range(len(self.parts))) + "$"

    def read(self, text: str) -> date | None:
        """None if `text` does not fit, or is no real date and time."""
        if not (found := re.fullmatch(self.regex, text)):
            return None
        numbers: dict[str, Any] = {unit: int(digits) for unit, digits in found.groupdict().items()}
        if self.short_year:
            numbers["year"] += 1900 if numbers["year"] >= CENTURY_PIVOT else 2000
        try:
            return datetime(**numbers).date()
        except ValueError:
            return None

    def _piece(self, index: int) -> str:
        part = self.parts[index]
        if part.unit is None:
            return re.escape(part.text) if part.text in r"\.^$*+?()[]{}|" else part.text
        # A leading zero may be left out only where separators keep the numbers apart.
        packed = any(other.unit for other in self.parts[max(index - 1, 0) : index + 2] if other is not part)
        width = str(len(part.text)) if part.unit == "year" else "2" if packed else "1,2"
        fraction = r"(?:\.[0-9]+)?" if part.unit == "second" else ""
        return f"(?P<{part.unit}>[0-9]{{{width}}}){fraction}"
