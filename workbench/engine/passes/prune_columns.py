"""Drops the columns that nothing above them uses. A node may be left with none, and still has its rows."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from workbench.engine.expressions import Column, Literal
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Held,
    Join,
    Limit,
    Plan,
    Project,
    Scan,
    Sql,
    Union,
    Window,
)
from workbench.engine.sql.usage import places_read
from workbench.engine.trees import bottom_up, columns_in, inputs_of, map_inputs


@dataclass(frozen=True)
class Pruned:
    plan: Plan
    used: tuple[Column, ...]
    """It may have others too, which only it needs."""


def prune_columns(plan: Plan) -> Plan:
    return prune_together({plan: plan.columns})[plan].plan


def prune_together(roots: Mapping[Plan, Collection[Column]]) -> dict[Plan, Pruned]:
    """What becomes of every node, given the columns wanted of each root. What was shared stays shared."""
    nodes = bottom_up(*roots)
    wanted = defaultdict(set, {root: set(columns) for root, columns in roots.items()})
    narrow: dict[Plan, Plan] = {}
    for node in reversed(nodes):
        narrow[node] = _narrowed(node, wanted[node])
        for at, input in enumerate(inputs_of(node)):
            wanted[input] |= _needed(narrow[node], at, wanted[node])
    pruned: dict[Plan, Pruned] = {}
    for node in nodes:
        used = tuple(column for column in node.columns if column in wanted[node])
        pruned[node] = Pruned(_rebuilt(narrow[node], pruned), used)
    return pruned


def _narrowed(plan: Plan, wanted: set[Column]) -> Plan:
    match plan:
        case Scan():
            return replace(plan, reads=tuple(read for read in plan.reads if read[0] in wanted))
        case Held():
            return replace(plan, columns=tuple(column for column in plan.columns if column in wanted))
        case Project():
            return replace(plan, outputs=tuple(output for output in plan.outputs if output[0] in wanted))
        case Aggregate():
            return replace(plan, measures=tuple(each for each in plan.measures if each.output in wanted))
        case Window():
            return replace(plan, outputs=tuple(each for each in plan.outputs if each.output in wanted))
        case Union():
            places = [at for at, column in enumerate(plan.columns) if column in wanted]
            branches = tuple(_at_places(input, places) for input in plan.inputs)
            return Union(branches, tuple(plan.columns[at] for at in places))
        case Sql():
            inputs = (_blanked(input, places_read(plan, at)) for at, input in enumerate(plan.inputs))
            return replace(plan, inputs=tuple(inputs))
    return plan


def _blanked(plan: Plan, places: set[int]) -> Project:
    """A query knows its input's columns by position, so those that it does not read stay, as NULL."""
    columns = enumerate(plan.columns)
    return Project(
        plan, tuple((each, each if at in places else Literal(None, each.type)) for at, each in columns)
    )


def _at_places(plan: Plan, places: list[int]) -> Project:
    """A union matches columns by position, so each branch is cut to size whatever else its input keeps."""
    columns = plan.columns
    return Project(plan, tuple((columns[at], columns[at]) for at in places))


def _needed(plan: Plan, at: int, wanted: set[Column]) -> set[Column]:
    """What a narrowed node needs of one of its inputs."""
    match plan:
        case Filter():
            return wanted | columns_in(plan.predicate)
        case Project():
            return columns_in(*(expression for _, expression in plan.outputs))
        case Union() | Sql():
            return _needed(plan.inputs[at], 0, wanted)
        case Join():
            return wanted.union(*plan.keys) & set(inputs_of(plan)[at].columns)
        case Aggregate():
            return set(plan.keys).union(*(columns_in(each.operand, each.where) for each in plan.measures))
        case Limit() | Window(outputs=()):
            return wanted
        case Window() if not plan.order or all(each.is_rank for each in plan.outputs):
            operands = columns_in(*(each.operand for each in plan.outputs))
            return wanted | operands | {*plan.partition, *(key.column for key in plan.order)}
    # A sort, for one, needs every column of its input: they break its ties.
    return set(inputs_of(plan)[at].columns)


def _rebuilt(plan: Plan, pruned: Mapping[Plan, Pruned]) -> Plan:
    match plan:
        case Window(outputs=()):
            return Project(pruned[plan.input].plan, tuple((each, each) for each in pruned[plan.input].used))
        case Union() | Sql():
            return map_inputs(plan, lambda branch: _rebuilt(branch, pruned))
    return map_inputs(plan, lambda input: pruned[input].plan)
