"""Aggregates and window functions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.spark import totals
from workbench.engine.spark.dialect import call as spark_call
from workbench.engine.spark.dialect import fill
from workbench.engine.spark.language.calls import Call
from workbench.engine.spark.language.casts import convert
from workbench.engine.spark.language.terms import Term, Unsupported, allow
from workbench.engine.spark.ordering import Key, order_by, over
from workbench.engine.sql.terms import when
from workbench.engine.types import BOOLEAN, TEXT
from workbench.engine.words import gettext

_NUMBERINGS = ("row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile")
_NEIGHBOURS = ("lag", "lead", "first_value", "last_value", "nth_value")


@dataclass(frozen=True)
class _Folding:
    """A call, less the clauses that stand around it and among its arguments."""

    call: Call
    distinct: bool
    order: list[Key]
    where: exp.Expr | None
    within: Callable[[exp.Expr], exp.Expr]

    def fold(self, name: str, values: exp.Expr) -> exp.Expr:
        values = self.kept(values)
        return self.within(spark_call(name, exp.Distinct(expressions=[values]) if self.distinct else values))

    def kept(self, values: exp.Expr) -> exp.Expr:
        return when(self.where.copy(), values.copy()) if self.where else values.copy()

    @property
    def value(self) -> Term:
        self.call.takes(1)
        return self.call.term(0)

    @property
    def number(self) -> Term:
        if not self.value.type.is_number:
            raise self.call.unsupported(
                gettext("“{name}” on a value of the type {type}"), type=self.value.type
            )
        return self.value


def _count(it: _Folding) -> exp.Expr:
    of_rows = all(isinstance(each, exp.Star) for each in it.call.arguments)
    return it.fold("count", exp.convert(1) if of_rows else it.value.tree)


def _count_if(it: _Folding) -> exp.Expr:
    return it.fold("sum", fill("CAST(x AS BIGINT)", x=convert(it.value, BOOLEAN)))


def _string_agg(it: _Folding) -> exp.Expr:
    separator = it.call.text(1) if it.call.takes(1, 2) == 2 else ","
    term = it.call.term(0)
    if it.distinct:
        if any(key.tree != term.tree for key in it.order) or any(key.descending for key in it.order[:1]):
            raise it.call.unsupported(gettext("“{name}” with DISTINCT and an order of its own"))
        texts = convert(Term(exp.column("_each"), term.duck_type), TEXT)
        return fill(
            "CASE WHEN size(found) > 0 THEN array_join(transform(array_sort(found), _each -> text), s) END",
            found=it.fold("collect_list", term.tree),
            text=texts,
            s=separator,
        )
    joined = spark_call("listagg", it.kept(convert(term, TEXT)), exp.convert(separator))
    return it.within(exp.WithinGroup(this=joined, expression=order_by(it.order)) if it.order else joined)


def _extreme(pick: str, it: _Folding) -> exp.Expr:
    """Of tied rows, the least value is taken. Spark's own would take any."""
    it.call.takes(2)
    value, by = (term.tree for term in it.call.terms())
    if any(key.tree != value or key.descending for key in it.order):
        raise it.call.unsupported(gettext("“{name}” with an order of its own"))
    pair = fill(
        "CASE WHEN v IS NOT NULL AND b IS NOT NULL THEN named_struct('b', b, 'v', v) END", v=value, b=by
    )
    return fill(pick, pairs=it.fold("min" if "min(" not in pick else "collect_list", pair))


_LEAST_OF_GREATEST = """get(transform(array(pairs), found ->
    get(transform(array(array_max(found).b), top -> array_min(filter(found, e -> e.b = top)).v), 0)), 0)"""

AGGREGATES: dict[str, Callable[[_Folding], exp.Expr]] = {
    "count": _count,
    "count_if": _count_if,
    "sum": lambda it: totals.total(it.fold, it.number.tree, it.number.type),
    "avg": lambda it: totals.mean(it.fold, it.number.tree, it.number.type),
    "median": lambda it: totals.median(it.fold, it.number.tree),
    "min": lambda it: it.fold("min", it.value.tree),
    "max": lambda it: it.fold("max", it.value.tree),
    "bool_and": lambda it: it.fold("min", convert(it.value, BOOLEAN)),
    "bool_or": lambda it: it.fold("max", convert(it.value, BOOLEAN)),
    "stddev_samp": lambda it: it.fold("stddev_samp", it.number.tree),
    "stddev": lambda it: it.fold("stddev_samp", it.number.tree),
    "string_agg": _string_agg,
    **dict.fromkeys(("arg_min", "min_by"), partial(_extreme, "coalesce(pairs).v")),
    **dict.fromkeys(("arg_max", "max_by"), partial(_extreme, _LEAST_OF_GREATEST)),
}
WINDOW_FUNCTIONS = (*_NUMBERINGS, *_NEIGHBOURS)


def folded(outer: Call) -> exp.Expr:
    """`outer.node` is an aggregate, or the FILTER or OVER around one."""
    node, translator = outer.node, outer.translator
    window = node if isinstance(node, exp.Window) else None
    node, where = window.this if window else node, None
    if isinstance(node, exp.Filter):
        node, where = node.this, convert(translator.term(node.expression.this), BOOLEAN)
    name = called(node) or ""
    if window and name in WINDOW_FUNCTIONS:
        return _navigation(Call(name, list(node.iter_expressions()), window, translator), window, node)
    if name not in AGGREGATES:
        raise Unsupported
    arguments, order = list(node.expressions), list[Key]()
    if arguments and isinstance(arguments[-1], exp.Order):
        order, arguments[-1] = translator.keys(arguments[-1]), arguments[-1].this
    if distinct := bool(arguments) and isinstance(arguments[0], exp.Distinct):
        arguments[0] = arguments[0].expressions[0]
    call = Call(name, arguments, outer.node, translator)
    if window and (distinct or name in ("median", "string_agg")):
        raise call.unsupported(
            gettext("“{name}” with “{text}”"), text="DISTINCT … OVER" if distinct else "OVER"
        )
    within = partial(_within, call, window) if window else lambda tree: tree
    return AGGREGATES[name](_Folding(call, distinct, order, where, within))


def _navigation(call: Call, window: exp.Window, node: exp.Expr) -> exp.Expr:
    allow(node, "this", "expressions", "offset", "default")
    if call.name in ("last_value", "nth_value") and not _counts_rows(window):
        raise call.unsupported(gettext("“{name}” without a frame of ROWS"))
    arguments = [
        exp.convert(call.number(at)) if at == 1 or call.name == "ntile" else convert(call.term(at), call.type)
        for at in range(len(call.arguments))
    ]
    return _within(call, window, spark_call(call.name, *arguments))


def _counts_rows(window: exp.Window) -> bool:
    frame = window.args.get("spec")
    return frame is not None and frame.text("kind").upper() == "ROWS"


def _within(call: Call, window: exp.Window, tree: exp.Expr) -> exp.Expr:
    allow(window, "this", "partition_by", "order", "spec", "over")
    translator, frame = call.translator, window.args.get("spec")
    partition = [translator.term(each).tree for each in window.args.get("partition_by") or ()]
    keys = translator.keys(window.args["order"]) if window.args.get("order") else []
    if not keys and (call.name in WINDOW_FUNCTIONS or _counts_rows(window)):
        is_rank = call.name in _NUMBERINGS[1:5]
        keys = [] if is_rank else list(translator.scope.order)
        keys = keys or [Key(exp.true())]
    if frame:
        allow(frame, "kind", "start", "start_side", "end", "end_side")
        ends = [end for end in map(frame.args.get, ("start", "end")) if isinstance(end, exp.Expr)]
        if frame.text("kind").upper() == "GROUPS" or not all(_counts_rows(window) and e.is_int for e in ends):
            raise call.unsupported(gettext("“{name}” with this frame"), gettext("Count the frame in ROWS."))
    return over(tree, partition, keys, None if call.name in (*_NUMBERINGS, "lag", "lead") else frame)
