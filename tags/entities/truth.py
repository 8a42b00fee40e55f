"""Putting the truths of a condition's tests together, and what it says of an ID with no row at all."""

import operator
from collections.abc import Mapping

from workbench.engine.conditions import AllOf, Node, Test, members
from workbench.engine.errors import Place
from workbench.engine.expressions import And, Column, Compare, Expression, In, IsNull, Not, Or
from workbench.engine.values import Value

TRUE, FALSE = And(()), Or(())


def combined(node: Node, place: Place, known: Mapping[Place, Expression]) -> Expression:
    """`known` has each test, and may override a group."""
    if place in known or isinstance(node, Test):
        return known[place]
    key, children = members(node)
    operands = tuple(combined(child, (*place, key, at), known) for at, child in enumerate(children))
    return And(operands) if isinstance(node, AllOf) else Or(operands)


def holds(predicate: Expression, values: Mapping[Column, Value]) -> bool | None:
    """Of a bound condition, where every column that `values` lacks is NULL."""
    match predicate:
        case And(operands) | Or(operands):
            decisive, truths = isinstance(predicate, Or), [holds(each, values) for each in operands]
            return decisive if decisive in truths else None if None in truths else not decisive
        case Not(operand):
            return None if (truth := holds(operand, values)) is None else not truth
        case IsNull(operand):
            return operand not in values
        case Compare(op, Column() as column, value) if column in values:
            return getattr(operator, op)(values[column], value)
        case In(Column() as column, listed) if column in values:
            return values[column] in listed
    return None
