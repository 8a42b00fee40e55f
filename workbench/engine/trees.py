"""Walks plans and expressions by their fields, so that a new kind of node needs nothing here."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from workbench.engine.expressions import And, Column, Expression
from workbench.engine.plan import DataFile, Plan, Scan

Node = TypeVar("Node", Plan, Expression)


def _children(node: Plan | Expression, kind: Any) -> Iterator[Any]:
    for value in vars(node).values():
        yield from (
            item for item in (value if isinstance(value, tuple) else [value]) if isinstance(item, kind)
        )


def _rebuilt(node: Node, kind: Any, change: Callable[[Node], Node]) -> Node:
    def visit(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return change(value) if isinstance(value, kind) else value

    return replace(node, **{name: visit(value) for name, value in vars(node).items()})


def inputs_of(plan: Plan) -> list[Plan]:
    return list(_children(plan, Plan))


def map_inputs(plan: Plan, change: Callable[[Plan], Plan]) -> Plan:
    return _rebuilt(plan, Plan, change)


def files_of(plan: Plan) -> list[DataFile]:
    if isinstance(plan, Scan):
        return list(plan.files)
    return [file for input in inputs_of(plan) for file in files_of(input)]


def columns_in(*expressions: Expression | None) -> set[Column]:
    found: set[Column] = set()
    for expression in expressions:
        if isinstance(expression, Column):
            found.add(expression)
        elif expression:
            found |= columns_in(*_children(expression, Expression))
    return found


def substitute(expression: Expression, definitions: Mapping[Column, Expression]) -> Expression:
    if isinstance(expression, Column):
        return definitions[expression]
    return _rebuilt(expression, Expression, lambda operand: substitute(operand, definitions))


def conjuncts(predicate: Expression) -> tuple[Expression, ...]:
    if isinstance(predicate, And):
        return tuple(part for operand in predicate.operands for part in conjuncts(operand))
    return (predicate,)
