"""The figures that sum up each metric of one result."""

from dataclasses import dataclass

from tags.offline.logic import Metric
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Compare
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


def totals(result: Relation, metrics: list[Metric], budget: Budget) -> dict[str, Totals]:
    wanted = {metric.name: _measures(result, metric) for metric in metrics if metric.name in result.names}
    if not wanted:
        return {}
    measures = tuple(measure for group in wanted.values() for measure in group)
    figures = iter(rows(Aggregate(result.plan, (), measures), budget=budget)[0])
    return {name: Totals(*(next(figures) for _ in group)) for name, group in wanted.items()}


def _measures(result: Relation, metric: Metric) -> list[Measure]:
    column = result.column(metric.name)
    has_rows = Compare("gt", column, 0) if metric.function in COUNTS and column.type == INTEGER else None
    measures = [
        Measure.of(Function.COUNT, column, has_rows),
        Measure.of(Function.MIN, column),
        Measure.of(Function.MAX, column),
    ]
    if metric.function in (*COUNTS, Function.SUM) and column.type.is_number:
        measures.append(Measure.of(Function.SUM, column))
    return measures
