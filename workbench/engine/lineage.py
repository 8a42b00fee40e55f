"""Which scanned columns' values flow into a plan's columns. What only selects or sorts rows is no source."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.engine.expressions import Column
from workbench.engine.plan import Aggregate, Plan, Project, Sql, Union, Window
from workbench.engine.relation import Relation
from workbench.engine.trees import bottom_up, columns_in

Named = Iterable[tuple[str, Relation]]
"""Each under a dataset's reference, which may come more than once."""


class Flow(NamedTuple):
    """With no columns, it says only that the source has a part in the target's rows."""

    source: str
    source_column: str
    target: str
    target_column: str


def trace(written: Named, scanned: Named) -> Iterator[Flow]:
    """`written` are built on `scanned`, and have their datasets' field names. A flow may be repeated."""
    outputs, inputs = list(written), list(scanned)
    references = {relation.plan: reference for reference, relation in inputs}
    origins = {
        column.id: frozenset({(reference, name)})
        for reference, relation in inputs
        for name, column in zip(relation.names, relation.plan.columns, strict=True)
    }
    nothing = frozenset[tuple[str, str]]()
    for node in bottom_up(*(relation.plan for _, relation in outputs), stop=references.__contains__):
        for column, operands in () if node in references else _computed(node):
            parts = [origins.get(operand.id, nothing) for operand in operands]
            origins[column.id] = parts[0] if len(parts) == 1 else nothing.union(*parts)
    for target, relation in outputs:
        for node in bottom_up(relation.plan, stop=references.__contains__):
            if node in references:
                yield Flow(references[node], "", target, "")
        for name, column in zip(relation.names, relation.plan.columns, strict=True):
            yield from (Flow(*origin, target, name) for origin in origins.get(column.id, nothing))


def _computed(node: Plan) -> Iterator[tuple[Column, Iterable[Column]]]:
    """Each column that the node makes, and those of its inputs that it makes it from."""
    match node:
        case Project():
            yield from ((column, columns_in(value)) for column, value in node.outputs)
        case Aggregate():
            yield from ((measure.output, columns_in(measure.operand)) for measure in node.measures)
        case Union():
            layers = zip(*(input.columns for input in node.inputs), strict=True)
            yield from zip(node.columns, layers, strict=True)
        case Window():
            along = (*node.partition, *(key.column for key in node.order if not key.breaks_ties))
            yield from ((each.output, columns_in(each.operand, *along)) for each in node.outputs)
        case Sql():
            from workbench.engine.language.tracing import operands_of  # SQLGlot is slow to import.

            yield from zip(node.columns, operands_of(node), strict=True)
