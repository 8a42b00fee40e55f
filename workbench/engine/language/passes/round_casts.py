"""Halves round away from zero. DuckDB rounds them to even when it casts a float to an integer."""

from sqlglot import exp

from workbench.engine.language.calls import call
from workbench.engine.language.ducktypes import FLOATS
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import wrap


def round_casts(node: exp.Expr, types: Types) -> None:
    if (
        isinstance(node, exp.Cast)
        and node.to.this in exp.DataType.INTEGER_TYPES
        and types.of(node.this) in FLOATS
    ):
        wrap(node.this, lambda number: call("round", number))
