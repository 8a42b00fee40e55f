"""Walks plans and expressions. No walk over a plan recurses, or visits a shared node twice."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from workbench.engine.expressions import And, Column, Expression, Formula, Literal
from workbench.engine.plan import DataFile, Feed, Filter, Held, Join, Plan, Project, Scan, Sql, Union
from workbench.engine.types import BOOLEAN

Step = TypeVar("Step", bound=Plan)


def inputs_of(plan: Plan) -> Sequence[Plan]:
    if isinstance(plan, Join):
        return plan.left, plan.right
    if isinstance(plan, Union | Sql):
        return plan.inputs
    return (plan.input,) if hasattr(plan, "input") else ()


def with_inputs(plan: Plan, inputs: Sequence[Plan]) -> Plan:
    if isinstance(plan, Join):
        return replace(plan, left=inputs[0], right=inputs[1])
    if isinstance(plan, Union | Sql):
        return replace(plan, inputs=tuple(inputs))
    changes: dict[str, Any] = {"input": inputs[0]} if inputs else {}
    return replace(plan, **changes)


def map_inputs(plan: Plan, change: Callable[[Plan], Plan]) -> Plan:
    return with_inputs(plan, [change(input) for input in inputs_of(plan)])


def bottom_up(*roots: Plan, stop: Callable[[Plan], bool] = lambda _: False) -> list[Plan]:
    """Each node once, after its inputs. A node at which to `stop` is listed, but not what is below it."""
    listed: dict[Plan, None] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, entered = pending.pop()
        if node in listed:
            continue
        if entered or stop(node):
            listed[node] = None
        else:
            pending += [(node, True), *((input, False) for input in reversed(inputs_of(node)))]
    return list(listed)


def rewritten(plan: Plan, rule: Callable[[Plan], Plan]) -> Plan:
    """Applies a rule to each node, once it has been applied to the node's inputs."""
    made: dict[Plan, Plan] = {}
    for node in bottom_up(plan):
        made[node] = rule(map_inputs(node, made.__getitem__))
    return made[plan]


def grafted(plan: Plan, grafts: Mapping[Plan, Plan]) -> Plan:
    """The plan with some of its nodes replaced."""
    made: dict[Plan, Plan] = {}
    for node in bottom_up(plan, stop=grafts.__contains__):
        made[node] = grafts[node] if node in grafts else map_inputs(node, made.__getitem__)
    return made[plan]


def chain(plan: Plan, *kinds: type[Step]) -> tuple[list[Step], Plan]:
    """The steps of these kinds at the top of a plan, from the top down, and what they stand on."""
    steps: list[Step] = []
    while isinstance(plan, kinds):
        steps.append(plan)
        [plan] = inputs_of(plan)
    return steps, plan


def row_wise_chain(plan: Plan) -> tuple[list[Filter | Project], Plan]:
    kinds: tuple[type[Filter | Project], ...] = (Filter, Project)
    return chain(plan, *kinds)


def stacked(steps: Sequence[Plan], source: Plan) -> Plan:
    """The opposite of `chain`."""
    for step in reversed(steps):
        source = with_inputs(step, [source])
    return source


def carrying(column: Column, steps: Sequence[Plan], source: Plan) -> Plan:
    """As `stacked`, with one more of the source's columns passed on by every step."""
    passed = (column, column)
    return stacked(
        [
            replace(step, outputs=(*step.outputs, passed)) if isinstance(step, Project) else step
            for step in steps
        ],
        source,
    )


def only(plan: Plan, columns: Iterable[Column]) -> Plan:
    """With exactly these of its columns, or a constant for none: an Arrow table needs one to have rows."""
    outputs: tuple[tuple[Column, Expression], ...] = tuple((column, column) for column in columns)
    if outputs and tuple(column for column, _ in outputs) == plan.columns:
        return plan
    return Project(plan, outputs or ((Column.new(BOOLEAN), Literal(True, BOOLEAN)),))


def files_of(plan: Plan) -> list[DataFile]:
    return [file for node in bottom_up(plan) if isinstance(node, Scan) for file in node.files]


def stored_rows(plan: Plan) -> int:
    """The number of rows that a plan is computed from."""
    nodes = bottom_up(plan)
    return (
        sum(file.rows for file in files_of(plan))
        + sum(len(node.table) for node in nodes if isinstance(node, Held))
        + sum(node.stored_rows for node in nodes if isinstance(node, Feed))
    )


def _operands(expression: Expression) -> Iterator[Expression]:
    for value in vars(expression).values():
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, Expression):
                yield item


def columns_in(*expressions: Expression | None) -> set[Column]:
    found: set[Column] = set()
    for expression in expressions:
        if isinstance(expression, Column):
            found.add(expression)
        elif expression:
            found |= columns_in(*_operands(expression))
    return found


def formulas_of(step: Plan) -> list[Formula]:
    """The outermost ones in a row-wise step."""
    if isinstance(step, Filter):
        return list(_formulas(step.predicate))
    return [each for _, term in step.outputs for each in _formulas(term)] if isinstance(step, Project) else []


def _formulas(expression: Expression) -> Iterator[Formula]:
    if isinstance(expression, Formula):
        yield expression
    elif not isinstance(expression, Column):
        for operand in _operands(expression):
            yield from _formulas(operand)


def has_formula(expression: Expression) -> bool:
    return any(_formulas(expression))


def substitute(expression: Expression, definitions: Mapping[Column, Expression]) -> Expression:
    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return substitute(value, definitions) if isinstance(value, Expression) else value

    if isinstance(expression, Column):
        return definitions[expression]
    return replace(expression, **{name: visit(value) for name, value in vars(expression).items()})


def conjuncts(predicate: Expression) -> tuple[Expression, ...]:
    if isinstance(predicate, And):
        return tuple(part for operand in predicate.operands for part in conjuncts(operand))
    return (predicate,)
