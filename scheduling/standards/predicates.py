"""What a condition does with NULL."""

from collections.abc import Callable

from sqlglot import exp

COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE)
_STRICT = (*COMPARISONS, exp.Like, exp.ILike, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.DPipe)


def conjuncts(condition: exp.Expr | None) -> list[exp.Expr]:
    """The tests that must all hold."""
    if isinstance(condition, exp.Where | exp.Having | exp.Paren):
        return conjuncts(condition.this)
    if isinstance(condition, exp.And):
        return [test for part in condition.flatten(unnest=False) for test in conjuncts(part)]
    return [condition] if condition else []


def refuses_null(test: exp.Expr, is_null: Callable[[exp.Column], object]) -> bool:
    """Whether no row can pass when those columns are NULL. In doubt, one can."""
    match test:
        case exp.Paren():
            return refuses_null(test.this, is_null)
        case exp.And() | exp.Or():
            parts = (refuses_null(part, is_null) for part in test.flatten(unnest=False))
            return any(parts) if isinstance(test, exp.And) else all(parts)
        case exp.Not(this=exp.Is(expression=exp.Null()) as inner) if not inner.args.get("negate"):
            return _gives_null(inner.this, is_null)
        case exp.Is(expression=exp.Null()) if test.args.get("negate"):
            return _gives_null(test.this, is_null)
    return _gives_null(test, is_null)


def _gives_null(node: exp.Expr, is_null: Callable[[exp.Column], object]) -> bool:
    if isinstance(node, exp.Column):
        return bool(is_null(node))
    if isinstance(node, exp.Paren | exp.Not | exp.Neg | exp.Cast | exp.Between | exp.In):
        return _gives_null(node.this, is_null)
    return isinstance(node, _STRICT) and any(_gives_null(part, is_null) for part in node.iter_expressions())
