"""A date that is moved by whole days, or cut to its month, is still a date. DuckDB makes it a timestamp."""

import re

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.wrapping import cast_to

_WHOLE_DAYS = re.compile(r"([-+\d\s]*(day|week|month|quarter|year|decade)s?\s*)+", re.I)


def keep_dates(node: exp.Expr, types: Types) -> None:
    if isinstance(node, exp.Add | exp.Sub):
        operands = [node.left, node.right]
    elif called(node) in ("date_add", "date_trunc", "datetrunc") and len(node.expressions) == 2:
        operands = node.expressions
    else:
        return
    for day, step in (operands, operands[::-1]):
        if _is_whole_days(step) and types.of(day) == "DATE" and types.of(node) == "TIMESTAMP":
            cast_to(node, "DATE")
            return


def _is_whole_days(step: exp.Expr) -> bool:
    match step:
        case exp.Paren() | exp.Neg():
            return _is_whole_days(step.this)
        case exp.Mul():
            return _is_whole_days(step.left) or _is_whole_days(step.right)
        case exp.Interval():
            return bool(_WHOLE_DAYS.fullmatch(step.text("unit") or step.name))
        case exp.Literal():
            return bool(_WHOLE_DAYS.fullmatch(step.name))
    return bool(re.fullmatch("to_(day|week|month|quarter|year)s", called(step) or ""))
