"""Dates and times. The session's zone is UTC, so that Spark's functions on instants serve for wall clocks."""

import re
from dataclasses import replace
from functools import partial

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.spark.dialect import call as spark_call
from workbench.engine.spark.dialect import fill
from workbench.engine.spark.language.calls import Call, Rewrite, plain
from workbench.engine.spark.language.numbers import arithmetic
from workbench.engine.spark.language.terms import Unsupported
from workbench.engine.types import DATE, INTEGER, TIMESTAMP
from workbench.engine.words import gettext

_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_SECONDS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
_MICROS = "unix_micros(CAST(a AS TIMESTAMP))"
_PARTS = {
    **{name: f"{name}(a)" for name in ("year", "quarter", "month", "day", "hour", "minute", "second")},
    **dict.fromkeys(("week", "weekofyear"), "weekofyear(a)"),
    **dict.fromkeys(("dayofweek", "dow"), "dayofweek(a) - 1"),
    **dict.fromkeys(("dayofyear", "doy"), "dayofyear(a)"),
    "dayofmonth": "day(a)",
    "isodow": "weekday(a) + 1",
    "epoch": f"{_MICROS} / 1e6",
}


def _unit(spelled: str) -> str:
    if (unit := spelled.lower().removesuffix("s")) not in _MONTHS | _SECONDS:
        raise Unsupported(gettext("The unit “{unit}”"), unit=spelled)
    return unit


def _part(call: Call) -> exp.Expr:
    call.takes(2)
    if (part := call.text(0).lower()) not in _PARTS:
        part = _unit(part)
    return fill(_PARTS[part], a=call.as_type(1, TIMESTAMP))


def _truncated(call: Call) -> exp.Expr:
    call.takes(2)
    return fill("date_trunc(unit, x)", unit=_unit(call.text(0)), x=call.as_type(1, TIMESTAMP))


def _months(moment: exp.Expr) -> exp.Expr:
    return fill("year(x) * 12 + month(x) - 1", x=moment)


def _ends(call: Call) -> tuple[str, exp.Expr, exp.Expr]:
    call.takes(3)
    return _unit(call.text(0)), call.as_type(1, TIMESTAMP), call.as_type(2, TIMESTAMP)


def _beginnings(call: Call) -> exp.Expr:
    unit, start, end = _ends(call)
    if unit == "week":
        return fill("datediff(b, a) DIV 7", a=start, b=end)
    if unit in _MONTHS:
        return fill("b DIV n - a DIV n", a=_months(start), b=_months(end), n=_MONTHS[unit])
    a, b = (fill(_MICROS, a=fill("date_trunc(unit, x)", unit=unit, x=each)) for each in (start, end))
    return fill("(b - a) DIV n", a=a, b=b, n=_SECONDS[unit] * 10**6)


def _whole_units(call: Call) -> exp.Expr:
    unit, start, end = _ends(call)
    if unit in _SECONDS:
        return fill(
            "(b - a) DIV n", a=fill(_MICROS, a=start), b=fill(_MICROS, a=end), n=_SECONDS[unit] * 10**6
        )
    first, last = (fill(each, a=start, b=end) for each in ("least(a, b)", "greatest(a, b)"))
    months = fill("b - a", a=_months(first), b=_months(last))
    whole = fill(
        "CASE WHEN moved > b THEN n - 1 ELSE n END", moved=_moved(first, "month", months), b=last, n=months
    )
    return fill(
        "CASE WHEN a <= b THEN 1 WHEN a > b THEN -1 END * (whole DIV n)",
        a=start,
        b=end,
        whole=whole,
        n=_MONTHS[unit],
    )


def _moved(moment: exp.Expr, unit: str, count: exp.Expr) -> exp.Expr:
    return spark_call("timestampadd", exp.var(unit.upper()), count.copy(), moment.copy())


def _step(call: Call, node: exp.Expr) -> tuple[str, exp.Expr]:
    """The unit of an interval, and how many of it."""

    def count(amount: exp.Expr) -> exp.Expr:
        return replace(call, arguments=[amount]).as_type(0, INTEGER)

    match node := node.unnest():
        case exp.Interval() if node.unit and (not node.this.is_string or re.fullmatch(r"-?\d+", node.name)):
            return _unit(node.text("unit")), count(node.this)
        case exp.Neg():
            unit, amount = _step(call, node.this)
            return unit, fill("-n", n=amount)
        case exp.Mul():
            step, times = sorted((node.left, node.right), key=lambda each: not _is_interval(call, each))
            unit, amount = _step(call, step)
            return unit, fill("n * times", n=amount, times=count(times))
        case exp.Anonymous() if (name := called(node) or "").startswith("to_"):
            return _unit(name.removeprefix("to_")), count(node.expressions[0])
    raise Unsupported(
        gettext("This interval"), gettext("Give a whole number of one unit, as in INTERVAL 3 DAY.")
    )


def _is_interval(call: Call, node: exp.Expr) -> bool:
    return call.translator.type_of(node) == "INTERVAL"


def _sum(sign: int, call: Call) -> exp.Expr:
    call.takes(2)
    for at in (0, 1):
        if _is_interval(call, call.arguments[at]):
            unit, count = _step(call, call.arguments[at])
            return _moved(call.as_type(1 - at, TIMESTAMP), unit, fill("n * sign", n=count, sign=sign))
    types = [term.type for term in call.terms()]
    if DATE not in types:
        return arithmetic("a + b" if sign > 0 else "a - b", call)
    if call.type != DATE:
        return plain("datediff(a, b)", DATE, DATE)(call)
    at = types.index(DATE)
    days = call.as_type(1 - at, INTEGER)
    return fill("date_add(day, CAST(n * sign AS INT))", day=call.term(at).tree, n=days, sign=sign)


DATES: dict[str, Rewrite] = {
    "+": partial(_sum, 1),
    "-": partial(_sum, -1),
    **{name: plain(template, TIMESTAMP) for name, template in _PARTS.items() if name not in ("dow", "doy")},
    "dayname": plain("date_format(a, 'EEEE')", TIMESTAMP),
    "monthname": plain("date_format(a, 'MMMM')", TIMESTAMP),
    **dict.fromkeys(("date_part", "datepart"), _part),
    **dict.fromkeys(("date_trunc", "datetrunc"), _truncated),
    **dict.fromkeys(("date_diff", "datediff"), _beginnings),
    **dict.fromkeys(("date_sub", "datesub"), _whole_units),
    "date_add": partial(_sum, 1),
    "last_day": plain("last_day(a)", DATE),
    "make_date": plain(
        "make_date(CAST(a AS INT), CAST(b AS INT), CAST(c AS INT))", INTEGER, INTEGER, INTEGER
    ),
    "epoch_ms": plain("timestamp_millis(a)", INTEGER),
}
