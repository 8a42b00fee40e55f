"""Division by zero is NULL, and so is its remainder."""

from sqlglot import exp

from workbench.engine.language.calls import call, called
from workbench.engine.language.ducktypes import is_number
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import wrap

_DIVISIONS = ("divide", "mod", "fdiv", "fmod", "decimal_division")


def guard_division(node: exp.Expr, types: Types) -> None:
    if isinstance(node, exp.Div | exp.IntDiv | exp.Mod):
        divisor = node.right
    elif called(node) in _DIVISIONS and len(node.expressions) > 1:
        divisor = node.expressions[1]
    else:
        return
    if isinstance(divisor, exp.Literal) and divisor.is_number and float(divisor.name):
        return
    # What is no number is left for DuckDB to refuse in the user's own terms.
    if not (type := types.of(divisor)) or is_number(type) or divisor.is_string:
        wrap(divisor, lambda number: call("nullif", number, exp.Literal.number(0)))
