"""Comparing values, and choosing among them."""

from collections.abc import Sequence
from functools import partial

from sqlglot import exp

from workbench.engine.spark.dialect import call as spark_call
from workbench.engine.spark.dialect import enclosed, fill
from workbench.engine.spark.language.calls import Call, Rewrite, plain
from workbench.engine.spark.language.casts import convert
from workbench.engine.spark.language.terms import Term, Unsupported, common_type, type_for
from workbench.engine.types import BOOLEAN, FLOAT, INTEGER, MAX_PRECISION, Kind, Type, decimal

_INTEGER_DIGITS = 19


def compared_as(terms: Sequence[Term]) -> Type:
    """Spark would drop places where two decimals have too many digits between them."""
    type = type_for(common_type(terms))
    if type.kind is not Kind.DECIMAL:
        return type
    numbers = [term.type for term in terms if term.type.is_number]
    whole = max(_INTEGER_DIGITS if each == INTEGER else each.precision - each.scale for each in numbers)
    scale = max(each.scale for each in numbers)
    return decimal(min(whole + scale, MAX_PRECISION), scale)


def comparable(tree: exp.Expr, type: Type) -> exp.Expr:
    """In sets and in Parquet's filters, Spark tells -0.0 from 0.0."""
    return exp.Paren(this=fill("x + 0e0", x=tree)) if type == FLOAT else enclosed(tree)


def alike(terms: Sequence[Term]) -> list[exp.Expr]:
    type = compared_as(terms)
    return [comparable(convert(term, type), type) for term in terms]


def _comparison(template: str, call: Call) -> exp.Expr:
    return fill(template, **dict(zip("abc", alike(call.terms()), strict=False)))


def _among(call: Call) -> exp.Expr:
    value, *others = alike(call.terms())
    return exp.In(this=value, expressions=others)


def _choice(call: Call) -> exp.Expr:
    choices = [convert(term, call.type) for term in call.terms()]
    return spark_call(call.name.replace("ifnull", "coalesce"), *choices) if choices[1:] else choices[0]


def _nullif(call: Call) -> exp.Expr:
    call.takes(2)
    (a, b), own = alike(call.terms()), convert(call.term(0), call.type)
    if call.type == compared_as(call.terms()):
        return fill("CASE WHEN a = b THEN NULL ELSE a END", a=own, b=b)
    return fill("CASE WHEN a = b THEN NULL ELSE own END", a=a, b=b, own=own)


def _case(call: Call) -> exp.Expr:
    node, term = call.node, call.translator.term
    if isinstance(node, exp.If):
        subject, branches, default = None, [node], node.args.get("false")
    else:
        subject, branches, default = node.this, node.args["ifs"], node.args.get("default")

    def test(when: exp.Expr) -> exp.Expr:
        if subject is None:
            return convert(term(when), BOOLEAN)
        a, b = alike([term(subject), term(when)])
        return exp.EQ(this=a, expression=b)

    ifs = [
        exp.If(this=test(each.this), true=convert(term(each.args["true"]), call.type)) for each in branches
    ]
    return exp.Case(ifs=ifs, default=default and convert(term(default), call.type))


def _is(call: Call) -> exp.Expr:
    value, wanted = call.arguments
    if isinstance(wanted, exp.Null):
        return fill("x IS NULL", x=call.term(0).tree)
    if not isinstance(wanted, exp.Boolean):
        raise Unsupported
    return fill("equal_null(x, wanted)", x=convert(call.translator.term(value), BOOLEAN), wanted=wanted)


LOGIC: dict[str, Rewrite] = {
    **{sign: partial(_comparison, f"a {sign} b") for sign in ("=", "<>", "<", "<=", ">", ">=")},
    "not distinct": partial(_comparison, "equal_null(a, b)"),
    "distinct": partial(_comparison, "NOT equal_null(a, b)"),
    "between": partial(_comparison, "a >= b AND a <= c"),
    "in": _among,
    "is": _is,
    "and": plain("a AND b", BOOLEAN, BOOLEAN),
    "or": plain("a OR b", BOOLEAN, BOOLEAN),
    "not": plain("NOT a", BOOLEAN),
    "case": _case,
    **dict.fromkeys(("coalesce", "ifnull", "greatest", "least"), _choice),
    "nullif": _nullif,
}
