"""Sums, differences and products of integers, which Arrow computes in a fraction of a trip to DuckDB."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from workbench.engine.expressions import Column, Expression, Formula
from workbench.engine.types import INTEGER

_KERNELS: dict[type[exp.Expr], Callable[..., pa.Array]] = {
    exp.Add: pc.add_checked,
    exp.Sub: pc.subtract_checked,
    exp.Mul: pc.multiply_checked,
}
_CONSTANT = re.compile(r"[0-9]{1,18}")
_MOST_NODES = 100


def whole_numbers(formula: Formula, values_of: Callable[[Expression], pa.Array]) -> pa.Array | None:
    """None for any other formula, and on overflow, so that a failure has the same words everywhere."""
    operands = {f"a{at}": each for at, each in enumerate(formula.operands)}
    nodes = list(formula.tree.walk())

    def is_plain(node: exp.Expr) -> bool:
        match node:
            case exp.Column():
                return isinstance(operand := operands.get(node.name), Column) and operand.type == INTEGER
            case exp.Literal():
                return not node.is_string and bool(_CONSTANT.fullmatch(node.name))
            case exp.DataType():
                return node.this is exp.DataType.Type.BIGINT
        return type(node) in (*_KERNELS, exp.Neg, exp.Paren, exp.Cast, exp.Identifier)

    def value(node: exp.Expr) -> pa.Array | pa.Scalar:
        match node:
            case exp.Column():
                return values_of(operands[node.name])
            case exp.Literal():
                return pa.scalar(int(node.name), pa.int64())
            case exp.Neg():
                return pc.negate_checked(value(node.this))
            case exp.Paren() | exp.Cast():
                return value(node.this)
        return _KERNELS[type(node)](value(node.this), value(node.expression))

    if formula.type != INTEGER or len(nodes) > _MOST_NODES or not all(map(is_plain, nodes)):
        return None
    try:
        result = value(formula.tree)
    except pa.ArrowInvalid:
        return None
    return result if isinstance(result, pa.Array) else None
