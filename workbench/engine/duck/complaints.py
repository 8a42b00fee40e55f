"""Puts the failure of a formula or a query in plain words, which name the value and nothing of ours."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import duckdb

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.failures import BadValue, OutOfMemory, quoted
from workbench.engine.words import gettext, gettext_noop

_TYPES = {
    r"U?INT\d+|U?(TINY|SMALL|BIG|HUGE)INT|INTEGER": gettext_noop("an integer"),
    r"DOUBLE|FLOAT": gettext_noop("a float"),
    r"BOOL(EAN)?": gettext_noop("true or false"),
    r"TIMESTAMP.*": gettext_noop("a timestamp"),
}
_PATTERN_FAULTS = (
    r"missing [)\]]|unexpected \)|bad repetition operator|no argument for repetition operator"
    r"|invalid (?:escape sequence|character class[a-z ]*|perl operator|repetition size|named capture group)"
)
_TYPE = r"(?P<type>\w+(\(\d+, ?\d+\))?)"


def _type(found: re.Match[str]) -> str:
    name = found["type"].upper()
    return next(
        (gettext(ours) for theirs, ours in _TYPES.items() if re.fullmatch(theirs, name)), f"a {name.lower()}"
    )


def _unreadable(found: re.Match[str]) -> str:
    return gettext("{value} cannot be read as {type}.").format(
        value=quoted(found["value"]), type=_type(found)
    )


def _too_large(found: re.Match[str]) -> str:
    return gettext("{value} is too large for {type}.").format(value=found["value"], type=_type(found))


def _misformatted(found: re.Match[str]) -> str:
    return gettext("{value} does not fit the format {format}.").format(
        value=quoted(found["value"]), format=quoted(found["format"])
    )


def _bad_pattern(found: re.Match[str]) -> str:
    return gettext("{value} is not a valid pattern: {fault}.").format(
        value=quoted(found["value"]), fault=found["fault"]
    )


_WORDINGS: dict[str, Callable[[re.Match[str]], str]] = {
    rf"Could not convert string ['\"](?P<value>.*)['\"] to {_TYPE}": _unreadable,
    r'(?:invalid )?(?P<type>date|time\w*) field (?:format|value out of range): "(?P<value>.*)"': _unreadable,
    rf"Type \S+ with value (?P<value>\S+) can't be cast .*?type {_TYPE}": _too_large,
    rf"(?:Could not|Failed to) cast (?:decimal )?value (?P<value>\S+) to (?:type )?{_TYPE}": _too_large,
    rf'Casting value "(?P<value>\S+)" to type {_TYPE} failed': _too_large,
    r"Overflow in \w+ of \S+ \((?P<sum>[^)]*)\)": lambda found: gettext(
        "{sum} is too large for its type."
    ).format(sum=found["sum"]),
    r'Could not parse string "(?P<value>.*)" according to format specifier "(?P<format>.*?)"': _misformatted,
    r"Date out of range: (?P<value>\S+)": lambda found: gettext("{value} is not a real date.").format(
        value=found["value"]
    ),
    rf"(?P<fault>{_PATTERN_FAULTS}): (?P<value>.*)": _bad_pattern,
    r"More than one row returned": lambda _: gettext(
        "A subquery that stands for one value gives more than one row."
    ),
}
_REFUSED = ("Permission", "IO", "Catalog", "HTTP", "Missing Extension", "Extension Autoloading")
_UNFIT = ("Binder", "Parser", "INTERNAL", "FATAL")


@contextmanager
def in_plain_words(budget: Budget) -> Iterator[None]:
    try:
        yield
    except (duckdb.Error, OSError) as error:
        budget.check()
        raise _explained(str(error), budget) from error


def _explained(message: str, budget: Budget) -> UserError:
    """Goes by the text, since an error in mid-stream comes through Arrow as a plain OSError."""
    kind, _, cause = message.partition(" Error: ")
    if kind == "Out of Memory":
        return OutOfMemory(budget.memory)
    if kind in _REFUSED:
        return BadValue(gettext("Formulas and queries can read only the inputs that are connected."))
    if kind in _UNFIT or not cause:
        return BadValue(gettext("The formula or query cannot be computed as it is written."))
    # What follows these quotes the query, or names our columns.
    cause = re.split(r"\n\nLINE \d+:| when casting from source column ", cause)[0]
    for pattern, wording in _WORDINGS.items():
        if found := re.match(pattern, cause, re.DOTALL):
            return BadValue(wording(found))
    return BadValue(cause[:1].upper() + cause[1:500])
