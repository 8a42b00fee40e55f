"""Where a query sorts or keeps only some rows, all that it selects breaks the ties."""

from sqlglot import exp

from workbench.engine.language.inference import Types
from workbench.engine.language.passes.sorting import is_ordered, sort_also_by


def break_ties(node: exp.Expr, types: Types) -> None:
    if not isinstance(node, exp.Query) or not _order_matters(node):
        return
    order = node.args.get("order")
    if not order and is_ordered(node):
        return
    if order and isinstance(order.expressions[0].this, exp.Var):
        return  # ORDER BY ALL leaves no ties.
    fields = types.scopes.fields(node) or types.describe_source(node) or ()
    sort_also_by(node, [exp.Literal.number(at) for at in range(1, len(fields) + 1)])


def _order_matters(query: exp.Query) -> bool:
    distinct = query.args.get("distinct")
    keeps_first = isinstance(distinct, exp.Distinct) and bool(distinct.args.get("on"))
    return keeps_first or any(query.args.get(clause) for clause in ("order", "limit", "offset"))
