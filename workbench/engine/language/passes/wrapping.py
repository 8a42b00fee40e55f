"""Puts a node inside a new one, where it stands."""

from collections.abc import Callable

from sqlglot import exp


def wrap(node: exp.Expr, around: Callable[[exp.Expr], exp.Expr]) -> None:
    gap = node.replace(exp.Null())
    gap.replace(around(node))


def cast_to(node: exp.Expr, type: exp.DataType | str) -> None:
    to = exp.DataType(this=exp.DataType.Type[type]) if isinstance(type, str) else type
    wrap(node, lambda inner: exp.Cast(this=inner, to=to))
