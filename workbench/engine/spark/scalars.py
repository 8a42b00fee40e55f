"""A plan's expressions as Spark SQL."""

from dataclasses import dataclass

from sqlglot import exp

from workbench.engine.dateformats import CENTURY_PIVOT, CLOCK_LIMITS, DateFormat
from workbench.engine.expressions import (
    And,
    Coalesce,
    Column,
    Compare,
    Day,
    Expression,
    Formula,
    In,
    IsNull,
    Literal,
    Match,
    Not,
    Or,
    ParseDay,
)
from workbench.engine.spark.dialect import call, fill, joined, literal, shared
from workbench.engine.spark.language.formulas import translate
from workbench.engine.spark.language.logic import comparable
from workbench.engine.spark.language.patterns import in_java
from workbench.engine.spark.language.text import lower
from workbench.engine.sql.terms import cast, reference
from workbench.engine.types import DATE, TEXT

_COMPARISONS = {"eq": exp.EQ, "ne": exp.NEQ, "gt": exp.GT, "ge": exp.GTE, "lt": exp.LT, "le": exp.LTE}
_TEXT_TESTS = {"contains": "contains", "starts_with": "startswith", "ends_with": "endswith"}


@dataclass(frozen=True)
class Native(Formula):
    """Its tree is Spark's already, and names the operands by their ids."""


def scalar(expression: Expression) -> exp.Expr:
    match expression:
        case Column():
            return reference(expression)
        case Literal(value, type):
            return literal(value, type)
        case Compare(op, operand, value):
            return _COMPARISONS[op](
                this=_compared(operand), expression=_compared(Literal(value, operand.type))
            )
        case In(operand, values):
            others = [_compared(Literal(value, operand.type)) for value in values]
            return exp.In(this=_compared(operand), expressions=others)
        case Match(test, operand, text, ignore_case):
            texts = scalar(operand), exp.Literal.string(text)
            return call(_TEXT_TESTS[test], *(map(lower, texts) if ignore_case else texts))
        case IsNull(operand):
            return fill("x IS NULL", x=scalar(operand))
        case Not(operand):
            return fill("NOT x", x=scalar(operand))
        case And(operands):
            return joined(exp.And, map(scalar, operands), exp.true())
        case Or(operands):
            return joined(exp.Or, map(scalar, operands), exp.false())
        case Coalesce(operands):
            return call("coalesce", *map(scalar, operands))
        case Day(operand):
            return cast(scalar(operand), DATE)
        case ParseDay(operand, format):
            return _parse_day(cast(scalar(operand), TEXT), format)
        case Native():
            return expression.tree.copy()
        case Formula():
            return _formula(expression)
    raise TypeError(expression)


def _compared(operand: Expression) -> exp.Expr:
    return comparable(scalar(operand), operand.type)


def _formula(formula: Formula) -> exp.Expr:
    """As on the other engines, an operand that is computed is computed once."""
    trees = dict(enumerate(map(scalar, formula.operands)))
    nested = {at for at, operand in enumerate(formula.operands) if isinstance(operand, Formula)}
    body = translate(formula, [exp.column(f"_a{at}") if at in nested else tree for at, tree in trees.items()])
    return shared(body, {f"_a{at}": trees[at] for at in sorted(nested)})


def _parse_day(text: exp.Expr, format: DateFormat) -> exp.Expr:
    pattern, spelled = in_java(format.regex), exp.column("_text")

    def number(unit: str) -> exp.Expr:
        group = format.units.index(unit) + 1
        return fill("TRY_CAST(regexp_extract(x, pattern, n) AS INT)", x=spelled, pattern=pattern, n=group)

    year = "y + CASE WHEN y < turn THEN 2000 ELSE 1900 END" if format.short_year else "nullif(y, 0)"
    clock = (
        fill("n < most", n=number(u), most=most) for u, most in CLOCK_LIMITS.items() if u in format.units
    )
    day = fill(
        "CASE WHEN clock THEN CAST(try_make_timestamp_ntz(y, m, d, 0, 0, 0) AS DATE) END",
        clock=joined(exp.And, clock, exp.true()),
        y=fill(year, y=number("year"), turn=CENTURY_PIVOT),
        m=number("month"),
        d=number("day"),
    )
    return shared(day, {"_text": text})
