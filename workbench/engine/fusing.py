"""Decides which stages can be computed in one pass with the last of them, and yet be counted exactly.

A stage's rows are counted where they arrive unchanged: in the last stage's result, or in its groups. A filter
over stored rows is counted apart, which reads only the columns that it tests. Any other stage is held.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.engine.engines import Engine
from workbench.engine.expressions import Column
from workbench.engine.passes.inline_formulas import inline_formulas
from workbench.engine.plan import Aggregate, Filter, Function, Held, Join, Measure, Plan, Project, Scan, Sort
from workbench.engine.trees import (
    bottom_up,
    carrying,
    chain,
    formulas_of,
    inputs_of,
    row_wise_chain,
    stored_rows,
)


@dataclass(frozen=True)
class Fusion:
    plan: Plan
    """The last stage's, with all the others in it."""
    origins: tuple[Plan, ...]
    """For each of the others, the node that decides how many rows it has."""
    stream: Plan
    """The origin whose rows reach the result, or the groups."""
    is_grouped: bool

    @property
    def joins(self) -> list[Join]:
        return [node for node in bottom_up(self.stream) if isinstance(node, Join)]

    def holds_the_larger_side(self, counts: Mapping[Plan, int]) -> bool:
        """Whether a join, which goes by stored rows, would choose badly now that filters are counted."""
        for join in self.joins:
            sides = sorted((join.right, join.left), key=stored_rows)
            held, streamed = (counts.get(origin_of(side), stored_rows(side)) for side in sides)
            if held > streamed:
                return True
        return False


def fuse(plans: Sequence[Plan], engine: Engine) -> Fusion | None:
    """Nothing but the last plan may use the others, unless they cost nothing."""
    *others, last = plans
    _, top = chain(last, *_SAME_ROWS)
    stream = origin_of(top.input) if isinstance(top, Aggregate) else top
    origins, nodes = tuple(map(origin_of, others)), set(bottom_up(last))
    if not (
        streams(stream)
        and all(is_free(plan) or plan in nodes for plan in others)
        and all(origin is stream or _is_quick_to_count(origin) for origin in origins)
        and _does_nothing_twice(stream)
        and not _filters_a_formula(stream)
    ):
        return None
    plan = inline_formulas(last) if engine is Engine.DUCKDB else last
    return Fusion(plan, origins, stream, isinstance(top, Aggregate))


_SAME_ROWS: tuple[type[Project | Sort], ...] = (Project, Sort)


def origin_of(plan: Plan) -> Plan:
    return chain(plan, Project)[1]


def streams(plan: Plan) -> bool:
    return all(isinstance(node, Scan | Held | Filter | Project | Join) for node in bottom_up(plan))


def is_free(plan: Plan) -> bool:
    """Whether it only renames rows that are there already."""
    projections, source = chain(plan, Project)
    terms = (term for projection in projections for _, term in projection.outputs)
    return isinstance(source, Scan | Held) and all(isinstance(term, Column) for term in terms)


def with_group_sizes(plan: Plan) -> tuple[Plan, Column]:
    """A grouped plan with one more column, which has the number of rows in each group."""
    steps, groups = chain(plan, *_SAME_ROWS)
    assert isinstance(groups, Aggregate)
    size = Measure.of(Function.COUNT, None)
    return carrying(size.output, steps, replace(groups, measures=(*groups.measures, size))), size.output


def _is_quick_to_count(plan: Plan) -> bool:
    steps, source = row_wise_chain(plan)
    return isinstance(source, Scan | Held) and not any(map(formulas_of, steps))


def _does_nothing_twice(plan: Plan) -> bool:
    read = [input for node in bottom_up(plan) for input in inputs_of(node) if not is_free(input)]
    return len(read) == len(set(read))


def _filters_a_formula(plan: Plan) -> bool:
    """A formula that fails on its own must fail here too, and the filter might be moved below it."""
    return any(
        map(formulas_of, bottom_up(*(node.input for node in bottom_up(plan) if isinstance(node, Filter))))
    )
