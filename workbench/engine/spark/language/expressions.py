"""Translates an expression. Each part is cast to the type that DuckDB gives it, so Spark infers none."""

from typing import Protocol

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.language.ducktypes import NULL
from workbench.engine.language.inference import Types
from workbench.engine.spark.dialect import derived, fill, literal, selected
from workbench.engine.spark.language.aggregates import AGGREGATES, folded
from workbench.engine.spark.language.calls import Call, Rewrite
from workbench.engine.spark.language.casts import convert
from workbench.engine.spark.language.dates import DATES
from workbench.engine.spark.language.formats import FORMATS
from workbench.engine.spark.language.logic import LOGIC, alike
from workbench.engine.spark.language.numbers import NUMBERS
from workbench.engine.spark.language.patterns import PATTERNS
from workbench.engine.spark.language.terms import Term, Unsupported, allow, type_for
from workbench.engine.spark.language.text import TEXTS
from workbench.engine.spark.ordering import Key, Keys
from workbench.engine.sql.terms import cast

REWRITES: dict[str, Rewrite] = LOGIC | NUMBERS | TEXTS | PATTERNS | DATES | FORMATS

_OPERATORS: dict[type, str] = {
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.IntDiv: "//", exp.Mod: "%"},
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.NullSafeEQ: "not distinct", exp.NullSafeNEQ: "distinct", exp.Is: "is", exp.In: "in"},
    **{exp.And: "and", exp.Or: "or", exp.Not: "not", exp.Neg: "negation", exp.Between: "between"},
    **{exp.DPipe: "||", exp.Pow: "power", exp.Like: "like", exp.ILike: "ilike", exp.Case: "case"},
    **{exp.If: "case", exp.Substring: "substring", exp.StrPosition: "strpos", exp.Trim: "trim"},
}
_ARGUMENTS = ("this", "expression", "low", "high", "start", "length", "substr", "expressions")
_TRIMS = {"LEADING": "ltrim", "TRAILING": "rtrim"}
# As a value, Spark's own IN of a subquery is never NULL.
_AMONG = "CASE WHEN found THEN true WHEN any_null OR (x IS NULL AND any_row) THEN NULL ELSE false END"


class Scope(Protocol):
    """What the names in an expression stand for."""

    @property
    def order(self) -> Keys:
        """That of the rows, if they have one."""

    def column(self, column: exp.Column) -> Term: ...

    def subquery(self, query: exp.Expr) -> tuple[exp.Expr, str]:
        """A query, whose first column is f0, and that column's type."""


class Translator:
    """It notes types on the tree, so give it a copy. `guarded` is as in `convert`."""

    def __init__(self, scope: Scope, guarded: bool = False) -> None:
        self.scope, self._guarded = scope, guarded
        self._types = Types({})
        self._terms: dict[int, tuple[exp.Expr, Term]] = {}

    def term(self, node: exp.Expr) -> Term:
        if id(node) not in self._terms:
            try:
                self._terms[id(node)] = node, self._translated(node)
            except Unsupported as unsupported:
                raise unsupported.at(node) from None
        return self._terms[id(node)][1]

    def keys(self, order: exp.Expr) -> list[Key]:
        return [key_of(each, self.term(each.this)) for each in order.expressions]

    def type_of(self, node: exp.Expr) -> str:
        for part in node.walk(prune=_is_leaf):
            is_named = isinstance(part, exp.Column | exp.Subquery) and part.arg_key != "query"
            self._types.assume(part, self.term(part).duck_type if is_named else "")
        if not (type := self._types.of(node)):
            raise Unsupported
        return type

    def _translated(self, node: exp.Expr) -> Term:
        match node:
            case exp.Paren() | exp.Alias():
                return self.term(node.this)
            case exp.Column():
                return self.scope.column(node)
            case exp.Null():
                return Term(exp.Null(), NULL)
            case exp.Boolean():
                return Term(node.copy(), "BOOLEAN")
            case exp.Literal(is_string=True) | exp.RawString():
                return Term(exp.Literal.string(node.name), "VARCHAR", node.name)
            case exp.Literal():
                type = self.type_of(node)
                return Term(literal(node.name.replace("_", ""), type_for(type)), type)
            case exp.Cast():
                allow(node, "this", "to", "safe", "requires_string")
                value, type = self.term(node.this), self.type_of(node)
                return Term(
                    convert(value, type_for(type), isinstance(node, exp.TryCast), self._guarded), type
                )
            case exp.Subquery() | exp.Exists() | exp.In() if not node.expressions:
                return self._nested(node)
        name, arguments = _as_call(node)
        is_folding = isinstance(node, exp.Window | exp.Filter) or name in AGGREGATES
        if not (rewrite := folded if is_folding else REWRITES.get(name)):
            raise Unsupported
        tree, type = rewrite(Call(name, arguments, node, self)), self.type_of(node)
        if node.args.get("negate"):
            tree = exp.Not(this=exp.Paren(this=tree))
        if type == NULL:
            return Term(exp.Null(), type)
        return Term(tree if type == "BOOLEAN" else cast(tree, type_for(type)), type)

    def _nested(self, node: exp.Expr) -> Term:
        if isinstance(node, exp.Exists):
            return Term(exp.Exists(this=self.scope.subquery(node.this)[0]), "BOOLEAN")
        if isinstance(node, exp.In):
            allow(node, "this", "query")
        query, type = self.scope.subquery(node.args.get("query") or node)
        first = Term(exp.column("f0", "nested"), type)
        if isinstance(node, exp.Subquery):
            return Term(exp.Subquery(this=selected([first.tree], derived(query, "nested"))), type)
        value, among = alike([self.term(node.this), first])
        others = exp.Subquery(this=selected([among], derived(query, "nested")))
        found = exp.In(this=value, query=others)
        if _only_filters(node):
            return Term(found, "BOOLEAN")
        every = selected([], derived(query.copy(), "nested"))
        null = every.where(fill("x IS NULL", x=among))
        test = fill(
            _AMONG, found=found, x=value, any_row=exp.Exists(this=every), any_null=exp.Exists(this=null)
        )
        return Term(test, "BOOLEAN")


def key_of(ordered: exp.Expr, term: Term) -> Key:
    allow(ordered, "this", "desc", "nulls_first")
    return Key(term.tree, bool(ordered.args.get("desc")), bool(ordered.args.get("nulls_first")))


def _only_filters(test: exp.Expr) -> bool:
    """Whether NULL does as false does, for the test or for the one NOT before it."""
    above = test.parent
    while isinstance(above, exp.Paren):
        above = above.parent
    above = above.parent if isinstance(above, exp.Not) else above
    while isinstance(above, exp.Paren | exp.And | exp.Or):
        above = above.parent
    return isinstance(above, exp.Where | exp.Having)


def _is_leaf(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column | exp.Query)


def _as_call(node: exp.Expr) -> tuple[str, list[exp.Expr]]:
    """Operators go by a name too. What has none cannot be translated."""
    if isinstance(node, exp.Extract):
        return "date_part", [exp.Literal.string(node.name), node.expression]
    if not (name := _OPERATORS.get(type(node))):
        return called(node) or "", node.expressions
    allow(node, *_ARGUMENTS, "negate", "safe", "typed", "ifs", "default", "true", "false", "position")
    found = (node.args.get(key) for key in _ARGUMENTS)
    arguments = [each for value in found if value for each in (value if isinstance(value, list) else [value])]
    return _TRIMS.get(node.text("position").upper(), name), arguments
