"""Time macros and parameters: `${bizdate}`, `${yyyyMMdd-7}`, `$[yyyyMMddHH-1/24]`, `${name}`."""

import calendar
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

from workbench.engine.dateformats import Part, split_format
from workbench.engine.errors import UserError
from workbench.engine.words import gettext

MACRO = re.compile(r"\$\{([^{}]*)\}|\$\[([^\[\]]*)\]")
DOLLAR = "$"
"""`${$}` stands for a dollar sign, so that a value can hold what looks like a macro."""
_OFFSET = re.compile(
    r"(?P<format>.*?)(?:(?P<count>[+-][0-9]{1,6})(?P<divisors>(?:/[1-9][0-9]{0,5})*))?", re.S
)


@dataclass(frozen=True)
class ProjectFunction:
    """One expression over its parameters, which takes the place of each call."""

    parameters: tuple[str, ...]
    body: str
    functions: "Functions" = ()
    """Those that the body calls."""


Functions = tuple[tuple[str, ProjectFunction], ...]
"""Each after the name by which it is called, in lower case."""


@dataclass(frozen=True)
class Macros:
    business_date: date
    planned_at: datetime | None = None
    """Wall-clock time. By default, midnight at the end of the business date."""
    parameters: Mapping[str, str] | None = field(default_factory=dict)
    """None while a definition is checked: the values come with the run."""
    withheld: frozenset[str] = frozenset()
    """The parameters that have a value, which whoever expands them may not know."""
    pending: frozenset[str] = frozenset()
    """Those whose values come with the run, though the others' are known."""
    functions: Functions = ()

    def expand(self, text: str) -> str:
        return MACRO.sub(self._replace, text)

    def _replace(self, macro: re.Match[str]) -> str:
        midnight = datetime.combine(self.business_date, time())
        if macro[1] is None:
            return _stamp(macro[2], self.planned_at or midnight + timedelta(days=1))
        if macro[1] == DOLLAR:
            return "$"
        if self.parameters and macro[1] in self.parameters:
            return self.parameters[macro[1]]
        if not is_parameter(macro[1]):
            return _stamp("yyyyMMdd" if macro[1] == "bizdate" else macro[1], midnight)
        if self.parameters is None or macro[1] in self.pending:
            raise ParameterPending
        if macro[1] in self.withheld:
            raise UserError(
                gettext("{macro} is a restricted global parameter. Request permission to use it.").format(
                    macro=macro[0]
                )
            )
        raise UserError(
            gettext("The parameter {macro} has no value. Give it one in the run, or a default.").format(
                macro=macro[0]
            )
        )


class ParameterPending(Exception):
    """The value cannot be known before a run."""


def macros_in(data: object) -> Iterator[re.Match[str]]:
    """In a text, or in all the texts of a JSON value."""
    if isinstance(data, str):
        yield from (macro for macro in MACRO.finditer(data) if macro[1] != DOLLAR)
    elif isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from macros_in(value)


def parameters_in(data: object) -> list[str]:
    return list(dict.fromkeys(macro[1] for macro in macros_in(data) if is_parameter(macro[1] or "")))


def escape(text: str) -> str:
    """The text that expands to `text`."""
    return re.sub(r"\$(?=[{\[])", f"${{{DOLLAR}}}", text)


def is_parameter(name: str) -> bool:
    is_format = re.fullmatch(r"(yyyy|yy|mm|mi|dd|hh|ss|_)+", name, re.IGNORECASE)
    return name.isidentifier() and name != "bizdate" and not is_format


def _stamp(body: str, base: datetime) -> str:
    spelled = _OFFSET.fullmatch(body)
    assert spelled
    parts = split_format(spelled["format"])
    units = {part.unit for part in parts} - {None}
    if not units:
        raise UserError(
            gettext("“{body}” is not a time macro. Write it like ${{yyyy-MM-dd}} or ${{yyyyMMdd-7}}.").format(
                body=body
            )
        )
    count = int(spelled["count"] or 0)
    try:
        if units <= {"year", "month"} and not spelled["divisors"]:
            moment = _add_months(base, count if "month" in units else 12 * count)
        else:
            shift = timedelta(days=count)
            for divisor in (spelled["divisors"] or "").split("/")[1:]:
                shift /= int(divisor)
            moment = base + shift
    except (OverflowError, ValueError):
        raise UserError(
            gettext("The macro “{body}” reaches outside the years 1 to 9999.").format(body=body)
        ) from None
    return "".join(_spell(part, moment) for part in parts)


def _add_months(moment: datetime, months: int) -> datetime:
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


def _spell(part: Part, moment: datetime) -> str:
    if part.unit is None:
        return part.text
    number = getattr(moment, part.unit)
    return f"{number % 100 if part.text.lower() == 'yy' else number:0{len(part.text)}}"
