"""How many rows each node of a plan may give, how wide they are, and how many distinct values they have."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, partial

from workbench.engine.expressions import Column, Expression
from workbench.engine.extents import file_extents
from workbench.engine.plan import Aggregate, Feed, Held, Join, Limit, Plan, Project, Scan, Sql, Union
from workbench.engine.sampling import Sample, sample_column, sample_files
from workbench.engine.trees import bottom_up, columns_in, inputs_of
from workbench.engine.types import Kind, Type

_WIDTHS = {Kind.BOOLEAN: 1, Kind.DATE: 4, Kind.DECIMAL: 16, Kind.TEXT: 32}
_COMPRESSION = 4

Counter = Callable[[], float]
"""A stored column's distinct values. It is asked only for keys, since it may read a sample."""


@dataclass(frozen=True)
class Values:
    width: float
    origins: frozenset[Counter] = frozenset({lambda: math.inf})
    """The stored columns that decide them."""


@dataclass(frozen=True)
class Shape:
    rows: float
    values: Mapping[Column, Values]

    @property
    def size(self) -> float:
        return self.rows * self.width(self.values)

    def width(self, columns: Iterable[Column]) -> float:
        return sum(self.values[column].width for column in columns)

    def distinct(self, columns: Iterable[Column]) -> float:
        origins = {origin for column in columns for origin in self.values[column].origins}
        return min(self.rows, math.prod(max(origin(), 1) for origin in origins))


def shapes(plan: Plan, sampled: bool) -> dict[Plan, Shape]:
    """From the files' statistics, and if `sampled` from some of their rows. Filters count as passing all."""
    found: dict[Plan, Shape] = {}
    for node in bottom_up(plan):
        found[node] = _shape(node, [found[input] for input in inputs_of(node)], sampled)
    return found


def _shape(node: Plan, inputs: list[Shape], sampled: bool) -> Shape:
    known = {column: values for input in inputs for column, values in input.values.items()}
    rows = sum(input.rows for input in inputs)
    match node:
        case Scan():
            rows = sum(file.rows for file in node.files)
            known = {column: _stored(node, column, name, sampled) for column, name in node.reads}
        case Held():
            rows, known = len(node.table), {column: _held(node, column, sampled) for column in node.columns}
        case Feed():
            rows = node.stored_rows
        case Project():
            known = {column: _computed(term, known) for column, term in node.outputs}
        case Aggregate():
            rows = inputs[0].distinct(node.keys)
        case Join():
            rows = _joined_rows(node, *inputs)
        case Limit():
            rows = min(rows, node.count)
        case Union():
            known = {column: _united(node, at, inputs, sampled) for at, column in enumerate(node.columns)}
        case Sql():
            known = {}
    return Shape(rows, {each: known.get(each) or Values(_width(each.type)) for each in node.columns})


def _width(type: Type) -> float:
    return _WIDTHS.get(type.kind, 8)


def _stored(scan: Scan, column: Column, name: str, sampled: bool) -> Values:
    sample = cache(partial(sample_files, scan.files, name) if sampled else Sample)
    width = _width(column.type)
    if column.type.kind is Kind.TEXT and (rows := sum(file.rows for file in scan.files)):
        # No statistic gives a text's length, so without a sample it may be most of its file.
        width = sample().width or width + _COMPRESSION * sum(file.size for file in scan.files) / rows
    return Values(width, frozenset({cache(lambda: min(_span(scan, column, name), sample().distinct))}))


def _span(scan: Scan, column: Column, name: str) -> float:
    """The values from the least to the greatest, and NULL."""
    if column.type.kind not in (Kind.INTEGER, Kind.DATE):
        return 3 if column.type.kind is Kind.BOOLEAN else math.inf
    extents = [file_extents(file, [(column, name)]).get(column) for file in scan.files]
    ends = [end for each in extents if each and each.values for end in (each.low, each.high)]
    if not ends or None in ends or None in extents:
        return math.inf
    span = max(ends) - min(ends)
    return (span.days if column.type.kind is Kind.DATE else span) + 2


def _held(held: Held, column: Column, sampled: bool) -> Values:
    array = held.table[column.id]
    counter = cache(lambda: sample_column(array).distinct if sampled else math.inf)
    return Values(array.nbytes / max(len(array), 1), frozenset({counter}))


def _computed(term: Expression, known: Mapping[Column, Values]) -> Values:
    if isinstance(term, Column):
        return known[term]
    operands = [known[column] for column in columns_in(term)]
    widths = [each.width for each in operands if term.type.kind is Kind.TEXT]
    return Values(max([_width(term.type), *widths]), frozenset().union(*(each.origins for each in operands)))


def _joined_rows(join: Join, left: Shape, right: Shape) -> float:
    if join.how in ("semi", "anti"):
        return left.rows
    keys = max(left.distinct(key for key, _ in join.keys), right.distinct(key for _, key in join.keys), 1)
    return max(left.rows, right.rows, left.rows * right.rows / keys)


def _united(union: Union, at: int, inputs: list[Shape], sampled: bool) -> Values:
    """The closer look takes the branches to share their keys, as the parts of one table do."""
    branches = [(shape, input.columns[at]) for shape, input in zip(inputs, union.inputs, strict=True)]

    def count() -> float:
        counts = [shape.distinct([column]) for shape, column in branches]
        return max(counts, default=0) if sampled else sum(counts)

    width = max((shape.width([column]) for shape, column in branches), default=0)
    return Values(width, frozenset({cache(count)}))
