"""The days to which a query's filters narrow each table that it reads, where that can be told."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from workbench.engine.errors import UserError
from workbench.engine.language.linking import full_name, tables_in
from workbench.engine.language.parsing import BARE, shared_tree
from workbench.engine.macros import MACRO, Macros

_FORMATS = {r"[0-9]{8}": "yyyymmdd", r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9:]{8})?": "yyyy-mm-dd"}
_MIRRORED = {exp.EQ: exp.EQ, exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE}


@dataclass(frozen=True)
class Period:
    field: str
    format: str
    first: date | None
    last: date


@dataclass(frozen=True)
class _Bound:
    op: type[exp.Expr]
    day: date
    format: str
    moves: bool
    """A macro gave it."""
    is_whole: bool
    """It has no time of day after midnight."""


def periods_in(query: str, macros: Macros) -> Iterator[tuple[str, Period]]:
    """Each after its table's spelling. At least one of its ends follows a macro."""
    for table, cte in tables_in(shared_tree(query)):
        select = table.parent_select
        if cte or not select:
            continue
        bounds: dict[str, list[_Bound]] = {}
        for column, op, value in _comparisons(select, table):
            if column.table.lower() in ("", table.alias_or_name.lower()) and (
                bound := _bound(op, value, macros)
            ):
                bounds.setdefault(column.name, []).append(bound)
        for field, own in bounds.items():
            if any(each.moves for each in own) and (period := _period(field, own, macros.business_date)):
                yield full_name(table).lower(), period


def _period(field: str, bounds: list[_Bound], day: date) -> Period | None:
    """After a date comes the rest of that day, if the field has times, so `>` keeps it."""
    first = max((each.day for each in bounds if each.op in (exp.EQ, exp.GT, exp.GTE)), default=None)
    lasts = [
        each.day - timedelta(each.op is exp.LT and each.is_whole)
        for each in bounds
        if each.op in (exp.EQ, exp.LT, exp.LTE)
    ]
    last = min(lasts, default=day)
    return None if first and first > last else Period(field, bounds[0].format, first, last)


def _comparisons(
    select: exp.Select, table: exp.Table
) -> Iterator[tuple[exp.Column, type[exp.Expr], exp.Expr]]:
    join, where = table.parent, select.args.get("where")
    tests = [where.this] if where else []
    if isinstance(join, exp.Join) and join.side in ("", "LEFT") and join.args.get("on"):
        tests.append(join.args["on"])
    for test in (each.unnest() for each in tests):
        if isinstance(test, exp.And):
            tests += [test.left, test.right]
            continue
        sides: list[tuple[exp.Expr, type[exp.Expr], exp.Expr]] = []
        if isinstance(test, exp.Between):
            sides = [(test.this, exp.GTE, test.args["low"]), (test.this, exp.LTE, test.args["high"])]
        elif isinstance(test, exp.EQ | exp.GT | exp.GTE | exp.LT | exp.LTE):
            sides = [
                (test.this, type(test), test.expression),
                (test.expression, _MIRRORED[type(test)], test.this),
            ]
        for left, op, value in sides:
            if isinstance(column := _uncast(left), exp.Column):
                yield column, op, value


def _uncast(node: exp.Expr) -> exp.Expr:
    node = node.unnest()
    if isinstance(node, exp.Anonymous) and node.name.lower() == "date" and len(node.expressions) == 1:
        return node.expressions[0]
    return node.this if isinstance(node, exp.Cast) else node


def _bound(op: type[exp.Expr], value: exp.Expr, macros: Macros) -> _Bound | None:
    value, shift = value.unnest(), 0
    if isinstance(value, exp.Add | exp.Sub) and isinstance(value.left, exp.Cast):
        step = value.right
        is_days = isinstance(step, exp.Interval) and step.text("unit").upper() in ("DAY", "DAYS")
        count = step.this if is_days else step
        if not (isinstance(count, exp.Literal) and re.fullmatch("[0-9]{1,5}", count.name)):
            return None
        value, shift = value.left, int(count.name) * (1 if isinstance(value, exp.Add) else -1)
    if not isinstance(literal := _uncast(value), exp.Literal):
        return None
    try:
        text = macros.expand(literal.name.removeprefix(BARE))
        [format] = [format for pattern, format in _FORMATS.items() if re.fullmatch(pattern, text)]
        day = date.fromisoformat(text[:10]) + timedelta(shift)
    except (UserError, ValueError, OverflowError):
        return None
    return _Bound(op, day, format, bool(MACRO.search(literal.name)), text[11:] in ("", "00:00:00"))
