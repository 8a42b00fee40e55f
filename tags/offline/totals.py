"""The figures that sum up each field of one result."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare
from workbench.engine.plan import Aggregate, Function, Measure
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER
from workbench.engine.values import Value

COUNTS = (Function.COUNT, Function.COUNT_DISTINCT)


@dataclass(frozen=True)
class Totals:
    entities: int
    """Those that had a value in the window."""
    low: Value | None
    high: Value | None
    total: Value | None = None
    """Only counts and sums add up to something."""


def totals(result: Relation, functions: Mapping[str, Function | None], budget: Budget) -> dict[str, Totals]:
    """`functions` has each field, with the function that gave it if it is a metric."""
    wanted = {n: _measures(result.column(n), each) for n, each in functions.items() if n in result.names}
    if not wanted:
        return {}
    measures = tuple(measure for group in wanted.values() for measure in group)
    figures = iter(rows(Aggregate(result.plan, (), measures), budget=budget)[0])
    return {name: Totals(*(next(figures) for _ in group)) for name, group in wanted.items()}


def _measures(column: Column, function: Function | None) -> list[Measure]:
    has_rows = Compare("gt", column, 0) if function in COUNTS and column.type == INTEGER else None
    measures = [
        Measure.of(Function.COUNT, column, has_rows),
        Measure.of(Function.MIN, column),
        Measure.of(Function.MAX, column),
    ]
    if function in (*COUNTS, Function.SUM) and column.type.is_number:
        measures.append(Measure.of(Function.SUM, column))
    return measures
