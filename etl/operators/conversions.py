"""Values as another type. One that would lose something becomes NULL."""

from django.utils.translation import gettext

from etl.operators.widening import common_type
from workbench.engine.dateformats import CLOCK_LIMITS, DateFormat
from workbench.engine.errors import UserError
from workbench.engine.expressions import Day, Expression, Literal, ParseDay
from workbench.engine.rowwise import as_text, call, sql, text, try_cast
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Type

# Trimming a set of characters is many times slower than trimming spaces.
_TRIMMED = r"""nullif(CASE WHEN regexp_matches(a0, '[\t\r\n]')
    THEN regexp_replace(a0, '^[\s\pZ]+|[\s\pZ]+$', '', 'g') ELSE trim(a0) END, '')"""
# The number a1, if it has the significant digits of its text a0, or if a2 allows rounding.
# Most read back as they were written, give or take a zero, which spares the slower tests.
_IF_INTACT = r"""CASE
    WHEN CAST(a1 AS TEXT) IN (a0, a0 || '.0', a0 || '.00') OR a0 = CAST(a1 AS TEXT) || '.0' THEN a1
    WHEN NOT regexp_full_match(a0, '[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?') THEN NULL
    WHEN a2 OR trim(replace(split_part(lower(a0), 'e', 1), '.', ''), '+-0')
        = trim(replace(split_part(CAST(a1 AS TEXT), 'e', 1), '.', ''), '+-0') THEN a1 END"""
_WORD_AS_BOOLEAN = """CASE WHEN lower(a0) IN ('true', 't', 'yes', 'y', '1') THEN true
    WHEN lower(a0) IN ('false', 'f', 'no', 'n', '0') THEN false END"""
# DuckDB alone would also take offsets, year 0, hour 24 and words such as "epoch".
_ISO_MOMENT = r"""CASE WHEN NOT starts_with(a0, '0000') AND regexp_full_match(a0,
    '[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([ T]([01]?[0-9]|2[0-3]):[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6}0*)?)?)?')
    THEN TRY_CAST(a0 AS TIMESTAMP) END"""
_AT_CLOCK = """CASE WHEN regexp_matches(a1, a2)
    THEN TRY_CAST(CAST(a0 AS TEXT) || ' ' || regexp_replace(a1, a2, a3) AS TIMESTAMP) END"""
_FRACTION = r"(?:\.[0-9]{1,6}0*)?"
_FINITE = "CASE WHEN isfinite(TRY_CAST(a0 AS DOUBLE)) THEN TRY_CAST(a0 AS DOUBLE) END"
_COMPACT_DAY = DateFormat.parse("yyyymmdd")


def present(value: Expression) -> Expression:
    """The value that is converted: text is trimmed, and blank text is NULL."""
    return sql(_TRIMMED, TEXT, value) if value.type == TEXT else value


def always_fits(source: Type, type: Type) -> bool:
    return type in (TEXT, common_type([source, type]))


def convert(value: Expression, type: Type, format: DateFormat | None, rounds: bool) -> Expression:
    """With `rounds`, numbers are rounded to the type, and a date leaves out the time of day."""
    source = value.type
    if always_fits(source, type):
        return as_text(value) if type == TEXT else try_cast(value, type)
    value = present(value)
    if type.is_number and not source.is_temporal:
        return _number(try_cast(value, INTEGER) if source == BOOLEAN else value, type, rounds)
    if type == BOOLEAN and source == TEXT:
        return sql(_WORD_AS_BOOLEAN, BOOLEAN, value)
    if type == BOOLEAN and source.is_number:
        return sql("CASE WHEN a0 = 1 THEN true WHEN a0 = 0 THEN false END", BOOLEAN, value)
    if type.is_temporal and (source.is_temporal or source in (TEXT, INTEGER)):
        moment = try_cast(value, TIMESTAMP) if source.is_temporal else _moment(as_text(value), format)
        return _day(moment, rounds) if type == DATE else moment
    raise UserError(
        gettext("The type {source} cannot be changed to {type}. Work the value out with a Formula.").format(
            source=source, type=type
        )
    )


def _number(value: Expression, type: Type, rounds: bool) -> Expression:
    """Goes by way of text, in which a float is the number that it shows, and every digit can be checked."""
    spelled = as_text(value)
    number = sql(_FINITE, FLOAT, spelled) if type == FLOAT else try_cast(spelled, type)
    return sql(_IF_INTACT, type, spelled, number, Literal(rounds, BOOLEAN))


def _moment(spelled: Expression, format: DateFormat | None) -> Expression:
    if not format:
        return call(
            "coalesce", TIMESTAMP, sql(_ISO_MOMENT, TIMESTAMP, spelled), _moment(spelled, _COMPACT_DAY)
        )
    day = ParseDay(spelled, format)
    if not CLOCK_LIMITS.keys() & format.units:
        return try_cast(day, TIMESTAMP)
    # The group of the seconds takes in their fraction, if a timestamp can hold it.
    regex = format.regex.replace(r")(?:\.[0-9]+)?", rf"{_FRACTION})")
    groups = (rf"\{format.units.index(unit) + 1}" if unit in format.units else "00" for unit in CLOCK_LIMITS)
    return sql(_AT_CLOCK, TIMESTAMP, day, spelled, text(regex), text(":".join(groups)))


def _day(moment: Expression, rounds: bool) -> Expression:
    return (
        Day(moment)
        if rounds
        else sql("CASE WHEN a0 = CAST(a0 AS DATE) THEN CAST(a0 AS DATE) END", DATE, moment)
    )
