"""Tells whether rows have an order, and adds keys to one."""

from collections.abc import Iterable

from sqlglot import exp

from workbench.engine.language.calls import is_aggregate
from workbench.engine.language.scopes import cte_of

IN_ORDER = "in_order"
"""Marks a table that is an input whose rows have an order."""
BREAKS_TIES = "breaks_ties"
"""Marks a sort key that the user did not write."""


def is_ordered(node: exp.Expr) -> bool:
    """Whether its rows have an order: by its own ORDER BY, or one that only row-wise steps follow."""
    if node.args.get("order"):
        return True
    if node.args.get("pivots") or node.args.get("joins"):
        return False
    if isinstance(node, exp.Table):
        if node.meta.get(IN_ORDER):
            return True
        cte = cte_of(node)
        return cte is not None and cte is not node.find_ancestor(exp.CTE) and is_ordered(cte.this)
    if isinstance(node, exp.Subquery):
        return is_ordered(node.this)
    return isinstance(node, exp.Select) and reads_in_order(node) and not own(node, exp.Window)


def reads_in_order(select: exp.Select) -> bool:
    source = select.args.get("from_")
    if not source or any(select.args.get(clause) for clause in ("joins", "group", "distinct")):
        return False
    # DuckDB makes a join of a subquery in an expression.
    joins = any(query.parent is not source for query in own(select, exp.Subquery, exp.Exists))
    return not joins and not any(map(is_aggregate, own(select, exp.Func))) and is_ordered(source.this)


def own(select: exp.Select, *kinds: type[exp.Expr]) -> list[exp.Expr]:
    """Leaves out those of its subqueries."""
    return [node for node in select.find_all(*kinds) if node.parent_select is select]


def ascending(keys: Iterable[exp.Expr]) -> list[exp.Ordered]:
    terms = [exp.Ordered(this=key, nulls_first=False) for key in keys]
    for term in terms:
        term.meta[BREAKS_TIES] = True
    return terms


def sort_also_by(node: exp.Expr, keys: Iterable[exp.Expr]) -> None:
    order = node.args.get("order")
    if terms := [*(order.expressions if order else ()), *ascending(keys)]:
        node.set("order", exp.Order(expressions=terms))
