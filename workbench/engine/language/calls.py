"""Function calls in a tree. The parser leaves nearly all of them under the name that the user wrote."""

from sqlglot import exp

from workbench.engine.language.catalogue import catalogue

_DIVISIONS = ("divide", "mod", "fdiv", "fmod", "decimal_division")


def call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def called(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    return node.sql_name().lower() if isinstance(node, exp.AggFunc) else None


def divisor_of(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Div | exp.IntDiv | exp.Mod):
        return node.right
    return node.expressions[1] if called(node) in _DIVISIONS and len(node.expressions) > 1 else None


def is_aggregate(node: exp.Expr) -> bool:
    """Whether the call folds a group into one row, which it does not do under OVER."""
    if called(node) not in catalogue().aggregates:
        return False
    while isinstance(node.parent, exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
        node = node.parent
    return not (isinstance(node.parent, exp.Window) and node.arg_key == "this")
