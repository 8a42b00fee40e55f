"""Expressions as SQL."""

from collections.abc import Sequence
from functools import reduce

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
from workbench.engine.sql.terms import Parameters, cast, reference, try_cast, when
from workbench.engine.types import DATE, INTEGER, TEXT

_COMPARISONS = {"eq": exp.EQ, "ne": exp.NEQ, "gt": exp.GT, "ge": exp.GTE, "lt": exp.LT, "le": exp.LTE}
_TEXT_TESTS = {"contains": exp.Contains, "starts_with": exp.StartsWith, "ends_with": exp.EndsWith}


def scalar(expression: Expression, parameters: Parameters) -> exp.Expr:
    def term(operand: Expression) -> exp.Expr:
        # A syntax tree is printed as it stands, with no regard for precedence.
        inner = scalar(operand, parameters)
        return inner if isinstance(operand, Column) else exp.Paren(this=inner)

    match expression:
        case Column():
            return reference(expression)
        case Literal(value, type):
            return parameters.value(value, type)
        case Compare(op, operand, value):
            return _COMPARISONS[op](this=term(operand), expression=parameters.value(value, operand.type))
        case In(operand, values):
            return exp.In(this=term(operand), expressions=[parameters.value(v, operand.type) for v in values])
        case Match(test, operand, text, ignore_case):
            whole, part = term(operand), parameters.text(text)
            if ignore_case:
                whole, part = exp.Lower(this=whole), exp.Lower(this=part)
            return _TEXT_TESTS[test](this=whole, expression=part)
        case IsNull(operand):
            return exp.Is(this=term(operand), expression=exp.Null())
        case Not(operand):
            return exp.Not(this=term(operand))
        case And(operands):
            return all_of([term(operand) for operand in operands])
        case Or(operands):
            return _joined(exp.Or, [term(operand) for operand in operands] or [exp.false()])
        case Coalesce(operands):
            return exp.Coalesce(this=term(operands[0]), expressions=[term(each) for each in operands[1:]])
        case Day(operand):
            return cast(term(operand), DATE)
        case ParseDay(operand, format):
            return _parse_day(cast(term(operand), TEXT), format, parameters)
        case Formula(tree, operands, is_inlined=True):
            terms = {f"a{at}": term(operand) for at, operand in enumerate(operands)}
            return tree.transform(
                lambda node: terms[node.name].copy() if isinstance(node, exp.Column) else node
            )
    raise TypeError("A formula is evaluated apart from the query, where it can reach no file.")


def all_of(terms: Sequence[exp.Expr]) -> exp.Expr:
    return _joined(exp.And, terms or [exp.true()])


def _joined(operator: type[exp.Expr], terms: Sequence[exp.Expr]) -> exp.Expr:
    return reduce(lambda left, right: operator(this=left, expression=right), terms)


def _parse_day(text: exp.Expr, format: DateFormat, parameters: Parameters) -> exp.Expr:
    def digits(unit: str) -> exp.Expr:
        group = exp.Literal.number(format.units.index(unit) + 1)
        return exp.RegexpExtract(this=text.copy(), expression=parameters.text(format.regex), group=group)

    def below(unit: str, limit: int) -> exp.Expr:
        return exp.LT(this=try_cast(digits(unit), INTEGER), expression=exp.Literal.number(limit))

    string = exp.Literal.string
    if format.short_year:
        year = [when(below("year", CENTURY_PIVOT), string("20"), string("19")), digits("year")]
    else:
        year = [exp.Nullif(this=digits("year"), expression=string("0000"))]
    day = try_cast(
        _joined(exp.DPipe, [*year, string("-"), digits("month"), string("-"), digits("day")]), DATE
    )
    clock = [below(unit, limit) for unit, limit in CLOCK_LIMITS.items() if unit in format.units]
    return when(all_of(clock), day) if clock else day
