"""Division by zero is NULL, and so is its remainder."""

from sqlglot import exp

from workbench.engine.language.calls import call, divisor_of
from workbench.engine.language.ducktypes import is_number
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import wrap


def guard_division(node: exp.Expr, types: Types) -> None:
    if not (divisor := divisor_of(node)):
        return
    if isinstance(divisor, exp.Literal) and divisor.is_number and float(divisor.name):
        return
    # What is no number is left for DuckDB to refuse in the user's own terms.
    if not (type := types.of(divisor)) or is_number(type) or divisor.is_string:
        wrap(divisor, lambda number: call("nullif", number, exp.Literal.number(0)))
