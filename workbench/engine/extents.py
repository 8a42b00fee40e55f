"""What a predicate can come to in a file or row group, judged from its columns' statistics alone."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.engine.expressions import (
    And,
    Column,
    Compare,
    Day,
    Expression,
    In,
    IsNull,
    Literal,
    Match,
    Not,
    Or,
    ParseDay,
)
from workbench.engine.plan import DataFile
from workbench.engine.trees import conjuncts
from workbench.engine.types import BOOLEAN
from workbench.engine.values import parse_value


@dataclass(frozen=True)
class Extent:
    """What there may be: values from `low` to `high`, where None is unknown, and NULLs."""

    low: Any = None
    high: Any = None
    values: bool = True
    nulls: bool = True

    @property
    def constant(self) -> Any:
        """The one value that there is besides NULL, if that is known."""
        return self.low if self.low == self.high else None

    def admits(self, value: Any) -> bool:
        return (
            self.values
            and (self.low is None or self.low <= value)
            and (self.high is None or value <= self.high)
        )


Extents = Mapping[Column, Extent]
_ONLY_NULL = Extent(values=False)
_ORDERINGS = {"gt": operator.gt, "ge": operator.ge, "lt": operator.lt, "le": operator.le}


def file_extents(file: DataFile, reads: Iterable[tuple[Column, str]]) -> Extents:
    extents = {}
    for column, name in reads:
        if bounds := file.bounds.get(name):
            low, high = (end and parse_value(end, column.type) for end in (bounds.low, bounds.high))
            extents[column] = Extent(low, high, values=bounds.nulls < file.rows, nulls=bounds.nulls > 0)
    return extents


def may_hold(predicate: Expression, extents: Extents) -> bool:
    return extent_of(predicate, extents).admits(True)


def undecided(predicate: Expression, extents: Extents) -> tuple[Expression, ...]:
    """The conjuncts that some row may fail."""
    parts = ((part, extent_of(part, extents)) for part in conjuncts(predicate))
    return tuple(part for part, extent in parts if extent.nulls or extent.admits(False))


def extent_of(expression: Expression, extents: Extents) -> Extent:
    match expression:
        case Column():
            return extents.get(expression, Extent())
        case Literal(value):
            return _exactly(value, nulls=False)
        case IsNull(operand):
            extent = extent_of(operand, extents)
            return _truth(extent.nulls, extent.values, nulls=False)
        case Not(operand):
            return _not(extent_of(operand, extents))
        case And(operands):
            return _all(extent_of(operand, extents) for operand in operands)
        case Or(operands):
            return _not(_all(_not(extent_of(operand, extents)) for operand in operands))
        case Compare() | In() | Match() | Day() | ParseDay():
            extent = extent_of(expression.operand, extents)
            return _applied(expression, extent) if extent.values else _ONLY_NULL
    return Extent()


def _applied(expression: Compare | In | Match | Day | ParseDay, extent: Extent) -> Extent:
    match expression:
        case Compare("eq", _, value):
            return _among([value], extent)
        case Compare("ne", _, value):
            return _not(_among([value], extent))
        case Compare(op, _, value):
            return _monotonic(lambda end: _ORDERINGS[op](end, value), op in ("gt", "ge"), extent)
        case In(_, values):
            return _among(values, extent)
        case Day():
            low, high = (end and end.date() for end in (extent.low, extent.high))
            return Extent(low, high, nulls=extent.nulls)
        case ParseDay(_, format) if extent.constant is not None:
            return _exactly(format.read(str(extent.constant)), extent.nulls)
    return Extent(nulls=extent.nulls or expression.type != BOOLEAN)


def _exactly(value: Any, nulls: bool) -> Extent:
    return _ONLY_NULL if value is None else Extent(value, value, nulls=nulls)


def _truth(true: bool, false: bool, nulls: bool) -> Extent:
    return Extent(not false, true, true or false, nulls)


def _not(extent: Extent) -> Extent:
    return _truth(extent.admits(False), extent.admits(True), extent.nulls)


def _all(operands: Iterable[Extent]) -> Extent:
    extents = list(operands)
    never_false = all(extent.admits(True) or extent.nulls for extent in extents)
    return _truth(
        all(extent.admits(True) for extent in extents),
        any(extent.admits(False) for extent in extents),
        never_false and any(extent.nulls for extent in extents),
    )


def _among(values: Iterable[Any], extent: Extent) -> Extent:
    found = any(map(extent.admits, values))
    return _truth(found, not found or extent.constant is None, extent.nulls)


def _monotonic(test: Callable[[Any], bool], rising: bool, extent: Extent) -> Extent:
    worst, best = (extent.low, extent.high) if rising else (extent.high, extent.low)
    return _truth(best is None or test(best), worst is None or not test(worst), extent.nulls)
