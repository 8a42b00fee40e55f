"""Spark's rows have no order, so where it shows, the keys that give it travel beside them as o0, o1…"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from workbench.engine.spark.dialect import aliased


@dataclass(frozen=True)
class Key:
    tree: exp.Expr
    descending: bool = False
    nulls_first: bool = False


Keys = Sequence[Key]


def carried(keys: Keys) -> list[exp.Expr]:
    """The terms that hand the keys on."""
    return [aliased(key.tree.copy(), f"o{at}") for at, key in enumerate(keys)]


def received(keys: Keys, table: str | None = None) -> list[Key]:
    """The same keys, as the next SELECT sees them."""
    return [replace(key, tree=exp.column(f"o{at}", table)) for at, key in enumerate(keys)]


def order_by(keys: Keys) -> exp.Order | None:
    terms = [
        exp.Ordered(this=key.tree.copy(), desc=key.descending, nulls_first=key.nulls_first) for key in keys
    ]
    return exp.Order(expressions=terms) if terms else None


def over(
    call: exp.Expr, partition: Sequence[exp.Expr], keys: Keys, frame: exp.Expr | None = None
) -> exp.Expr:
    by = [each.copy() for each in partition]
    return exp.Window(this=call, partition_by=by, order=order_by(keys), spec=frame and frame.copy())


def limited(select: exp.Select, keys: Keys, count: int | None, offset: int) -> exp.Select:
    select.set("order", order_by(keys))
    if count is not None:
        select.limit(count, copy=False)
    return select.offset(offset, copy=False) if offset else select
