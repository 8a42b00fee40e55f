"""An aggregate whose result depends on the order of its rows takes them in the order of their values."""

from sqlglot import exp

from workbench.engine.language.calls import called, is_aggregate
from workbench.engine.language.inference import Types
from workbench.engine.language.passes.sorting import ascending
from workbench.engine.language.passes.wrapping import wrap

_SEQUENTIAL = {
    *(
        "string_agg",
        "group_concat",
        "listagg",
        "list",
        "array_agg",
        "first",
        "last",
        "any_value",
        "arbitrary",
    ),
    *("arg_max", "arg_min", "argmax", "argmin", "max_by", "min_by", "mode"),
}


def order_aggregates(node: exp.Expr, types: Types) -> None:
    if called(node) not in _SEQUENTIAL or not node.expressions or not is_aggregate(node):
        return
    value, last = node.expressions[0], node.expressions[-1]
    while isinstance(value, exp.Order | exp.Distinct):
        value = value.this or value.expressions[0]
    if not value.find(exp.Column) or isinstance(node.parent, exp.WithinGroup):
        return
    if isinstance(last, exp.Order):
        last.append("expressions", *ascending([value.copy()]))
    else:
        wrap(last, lambda argument: exp.Order(this=argument, expressions=ascending([value.copy()])))
