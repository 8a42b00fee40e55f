"""Adds keys to an ORDER BY."""

from collections.abc import Iterable

from sqlglot import exp


def ascending(keys: Iterable[exp.Expr]) -> list[exp.Ordered]:
    return [exp.Ordered(this=key, nulls_first=False) for key in keys]


def sort_also_by(node: exp.Expr, keys: Iterable[exp.Expr]) -> None:
    order = node.args.get("order")
    if terms := [*(order.expressions if order else ()), *ascending(keys)]:
        node.set("order", exp.Order(expressions=terms))
