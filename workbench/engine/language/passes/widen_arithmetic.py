"""Arithmetic has room: DuckDB would keep small integers in 32 bits, and products of decimals in 18 digits."""

from sqlglot import exp

from workbench.engine.language.ducktypes import NARROW_INTEGERS, our_type
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import cast_to
from workbench.engine.sql.terms import sql_type
from workbench.engine.types import Kind, decimal

_SHORT_DECIMAL = 18


def widen_arithmetic(node: exp.Expr, types: Types) -> None:
    if not isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.BitwiseLeftShift):
        return
    result = types.of(node)
    if result in NARROW_INTEGERS:
        cast_to(node.left, "BIGINT")
    elif isinstance(node, exp.Mul) and result.startswith(f"DECIMAL({_SHORT_DECIMAL},"):
        for factor in (node.left, node.right):
            if (type := our_type(types.of(factor))) and type.kind is Kind.DECIMAL:
                cast_to(factor, sql_type(decimal(_SHORT_DECIMAL + 1, type.scale)))
                return
