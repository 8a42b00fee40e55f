"""What a field holds: the figures and bars of its chart, and its most frequent values."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise
from typing import Any, Literal

from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare, IsNull, Match, Not
from workbench.engine.histograms import round_edges
from workbench.engine.plan import Aggregate, Filter, Function, Limit, Measure, Plan, Project, Sort, SortKey
from workbench.engine.predicates import is_empty
from workbench.engine.relation import Relation
from workbench.engine.types import Kind
from workbench.engine.values import Value

TOP_BARS = 12
FEW_VALUES = 20
_TAIL_SHARE = 0.05
_UNITS: dict[Kind, Any] = {Kind.INTEGER: 1, Kind.DATE: timedelta(1)}


@dataclass(frozen=True)
class Bar:
    """In a histogram None is an open end, and `high` is included only for integers and dates."""

    low: Value | None
    high: Value | None
    count: int


@dataclass(frozen=True)
class Profile:
    rows: int
    nulls: int
    distinct: int
    low: Value | None
    high: Value | None
    shape: Literal["top", "histogram"]
    bars: list[Bar]
    others: int
    """The rows that have a value and are in no bar."""


def profile(relation: Relation, name: str, budget: Budget | None = None) -> Profile:
    column = relation.column(name)
    functions = (Function.COUNT, Function.COUNT_DISTINCT, Function.MIN, Function.MAX)
    measures = (Measure.of(Function.COUNT, None), *(Measure.of(function, column) for function in functions))
    [(total, present, distinct, low, high)] = rows(Aggregate(relation.plan, (), measures), budget=budget)
    values = Filter(Project(relation.plan, ((column, column),)), Not(IsNull(column)))
    ordered = column.type.is_number or column.type.is_temporal
    if ordered and distinct > FEW_VALUES:
        bars = _histogram(values, present, low, high, budget)
        return Profile(total, total - present, distinct, low, high, "histogram", bars, others=0)
    frequent = _most_frequent(values, column, FEW_VALUES if ordered else TOP_BARS, budget)
    bars = [Bar(value, value, count) for value, count in (sorted(frequent) if ordered else frequent)]
    others = present - sum(bar.count for bar in bars)
    return Profile(total, total - present, distinct, low, high, "top", bars, others)


def suggest(
    relation: Relation, name: str, typed: str, limit: int = 20, budget: Budget | None = None
) -> list[tuple[Value, int]]:
    """The most frequent values that are not empty, with their counts. `typed` narrows only text."""
    column = relation.column(name)
    values = Filter(relation.plan, Not(is_empty(column)))
    if typed and column.type.kind is Kind.TEXT:
        values = Filter(values, Match("contains", column, typed, ignore_case=True))
    return _most_frequent(values, column, limit, budget)


def _most_frequent(plan: Plan, column: Column, limit: int, budget: Budget | None) -> list[tuple[Value, int]]:
    count = Measure.of(Function.COUNT, None)
    ranked = Sort(Aggregate(plan, (column,), (count,)), (SortKey(count.output, descending=True),))
    return [(value, times) for value, times in rows(Limit(ranked, limit), budget=budget)]


def _histogram(values: Plan, count: int, low: Any, high: Any, budget: Budget | None) -> list[Bar]:
    [column] = values.columns
    edges = round_edges(*_bulk(values, count, low, high, budget), column.type)
    if edges[0] is not None and low < edges[0]:
        edges.insert(0, None)
    if edges[-1] is not None and high >= edges[-1]:
        edges.append(None)
    below = tuple(Measure.of(Function.COUNT, None, Compare("lt", column, edge)) for edge in edges[1:-1])
    running = rows(Aggregate(values, (), (*below, Measure.of(Function.COUNT, None))), budget=budget)[0]
    unit = _UNITS.get(column.type.kind)
    return [
        Bar(start, end - unit if unit and end is not None else end, after - before)
        for (start, end), (before, after) in zip(pairwise(edges), pairwise((0, *running)), strict=True)
    ]


def _bulk(values: Plan, count: int, low: Any, high: Any, budget: Budget | None) -> tuple[Any, Any]:
    """The range that the bars should spread over: all of it, but for a tail that would dwarf the rest."""
    [column] = values.columns
    start, end = _middle(values, count, budget)
    if start == end:
        rest = Filter(values, Compare("ne", column, start))
        [(count,)] = rows(Aggregate(rest, (), (Measure.of(Function.COUNT, None),)), budget=budget)
        ends = (start, *_middle(rest, count, budget))
        start, end = min(ends), max(ends)
    spread = end - start
    return (low if start - low <= spread else start), (high if high - end <= spread else end)


def _middle(values: Plan, count: int, budget: Budget | None) -> tuple[Any, Any]:
    [column] = values.columns
    orders = (Sort(values, (SortKey(column, descending),)) for descending in (False, True))
    start, end = (rows(Limit(order, 1, int(count * _TAIL_SHARE)), budget=budget)[0][0] for order in orders)
    return start, end
