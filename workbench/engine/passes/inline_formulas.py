"""Lets plain arithmetic run inside a query that has files, so that its rows need not leave the query.

Formulas are kept apart for two reasons, and one is inlined only where neither holds:

- A user's text must not meet files. The tree is built anew from the few kinds of node below, with operands
  by number and constants respelled from their values, so the query gets nothing of the text.
- An optimiser could evaluate it on a row that a grant or a filter removes, and an error would show that row.
  It moves tests below one another, so no value that a filter or a join key uses is inlined. And the files'
  bounds must show that it can fail on none of their rows, so that no order of evaluation can ever be seen.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from sqlglot import exp

from workbench.engine.expressions import Column, Formula
from workbench.engine.extents import Extent, file_extents
from workbench.engine.plan import Filter, Join, Plan, Project, Scan
from workbench.engine.sql.terms import cast
from workbench.engine.trees import bottom_up, columns_in, inputs_of, map_inputs
from workbench.engine.types import FLOAT, INTEGER, Kind, Type, decimal

# Whatever types DuckDB chooses, it overflows no sooner than this, except between two small constants.
_DIGITS = 18
_SMALL_INTEGERS = 2**31
_FLOATS = 10**300
_CONSTANT = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?")
_MOST_NODES = 100

Reaches = Mapping[Column, Fraction]
"""How far from zero a column's values may be, where that is known."""


class _Unproven(Exception):
    pass


@dataclass(frozen=True)
class _Term:
    tree: exp.Expr
    reach: Fraction
    """No value is further from zero."""
    scale: int | None
    """The digits after the point, or None for a float."""
    is_small: bool = False
    """DuckDB may keep it in 32 bits."""

    def __post_init__(self) -> None:
        if self.scale is None:
            limit = _FLOATS
        else:
            limit = _SMALL_INTEGERS if self.is_small else 10 ** (_DIGITS - self.scale)
        if self.reach >= limit or (self.scale or 0) >= _DIGITS:
            raise _Unproven


def inline_formulas(plan: Plan) -> Plan:
    tested = _tested(plan)
    made: dict[Plan, Plan] = {}
    known: dict[Plan, Reaches] = {}
    for node in bottom_up(plan):
        made[node] = map_inputs(node, made.__getitem__)
        given = {column: reach for input in inputs_of(node) for column, reach in known[input].items()}
        match node:
            case Scan():
                known[node] = _stored_reaches(node)
            case Project():
                made[node], known[node] = _inlined(node, made[node.input], given, tested)
            case _:
                known[node] = given if isinstance(node, Filter | Join) else {}
    return made[plan]


def _inlined(plan: Project, input: Plan, given: Reaches, tested: set[Column]) -> tuple[Plan, Reaches]:
    outputs, reaches = dict(plan.outputs), {}
    for column, term in plan.outputs:
        if isinstance(term, Column) and term in given:
            reaches[column] = given[term]
        elif isinstance(term, Formula) and column not in tested:
            with suppress(_Unproven):
                value = _value(term, given)
                outputs[column], reaches[column] = (
                    replace(term, tree=value.tree, is_inlined=True),
                    value.reach,
                )
    return Project(input, tuple(outputs.items())), reaches


def _tested(plan: Plan) -> set[Column]:
    """The columns that filters and join keys use, and those that they are computed from."""
    tested: set[Column] = set()
    for node in reversed(bottom_up(plan)):
        match node:
            case Filter():
                tested |= columns_in(node.predicate)
            case Join():
                tested = tested.union(*node.keys)
            case Project():
                tested |= columns_in(*(term for column, term in node.outputs if column in tested))
    return tested


def _stored_reaches(scan: Scan) -> Reaches:
    reads = [(column, name) for column, name in scan.reads if column.type.is_number]
    files = [file_extents(file, reads) for file in scan.files]
    reaches = {}
    for column, _ in reads:
        extents = (file.get(column, Extent()) for file in files)
        ends = [end for extent in extents if extent.values for end in (extent.low, extent.high)]
        if None not in ends:
            reaches[column] = max((abs(Fraction(end)) for end in ends), default=Fraction())
    return reaches


def _value(formula: Formula, given: Reaches) -> _Term:
    operands = {
        f"a{at}": _Term(exp.column(f"a{at}"), given[operand], _scale(operand.type))
        for at, operand in enumerate(formula.operands)
        if isinstance(operand, Column) and operand in given
    }
    if len(operands) < len(formula.operands) or len(list(formula.tree.walk())) > _MOST_NODES:
        raise _Unproven
    return _cast(_rebuilt(formula.tree, operands), formula.type)


def _scale(type: Type) -> int | None:
    return None if type == FLOAT else type.scale


def _rebuilt(node: exp.Expr, operands: Mapping[str, _Term]) -> _Term:
    match node:
        case exp.Column() if term := operands.get(node.name):
            return replace(term, tree=term.tree.copy())
        case exp.Literal(is_string=False) if _CONSTANT.fullmatch(node.name):
            value, scale = Decimal(node.name), len(node.name.partition(".")[2])
            return _Term(exp.Literal.number(f"{value:f}"), Fraction(value), scale, is_small=not scale)
        case exp.Paren():
            return _rebuilt(node.this, operands)
        case exp.Neg():
            term = _rebuilt(node.this, operands)
            return replace(term, tree=exp.Paren(this=exp.Neg(this=term.tree)))
        case exp.Add() | exp.Sub() | exp.Mul():
            return _combined(type(node), _rebuilt(node.this, operands), _rebuilt(node.expression, operands))
        case exp.Cast():
            return _cast(_rebuilt(node.this, operands), _type(node.to))
    raise _Unproven


def _combined(operator: type[exp.Expr], left: _Term, right: _Term) -> _Term:
    tree = exp.Paren(this=operator(this=left.tree, expression=right.tree))
    reach = left.reach * right.reach if operator is exp.Mul else left.reach + right.reach
    if left.scale is None or right.scale is None:
        return _Term(tree, reach, None)
    scale = left.scale + right.scale if operator is exp.Mul else max(left.scale, right.scale)
    return _Term(tree, reach, scale, left.is_small and right.is_small)


def _type(type: exp.DataType) -> Type:
    if type.this is exp.DataType.Type.DECIMAL and len(type.expressions) == 2:
        return decimal(*(int(size.name) for size in type.expressions))
    if ours := {exp.DataType.Type.BIGINT: INTEGER, exp.DataType.Type.DOUBLE: FLOAT}.get(type.this):
        return ours
    raise _Unproven


def _cast(term: _Term, type: Type) -> _Term:
    """Only to a float may it round."""
    loses_digits = type != FLOAT and (term.scale is None or term.scale > type.scale)
    is_too_large = type.kind is Kind.DECIMAL and term.reach >= 10 ** (type.precision - type.scale)
    if not type.is_number or loses_digits or is_too_large:
        raise _Unproven
    return _Term(cast(term.tree, type), term.reach, _scale(type))
