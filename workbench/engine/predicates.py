"""Binds a condition to a relation's fields, giving a typed expression."""

import re
from datetime import date, datetime, time
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import Any, cast

from workbench.engine.conditions import AllOf, Node, Op, Test, members
from workbench.engine.errors import Finding, Invalid, Place, UserError
from workbench.engine.expressions import (
    And,
    Column,
    Compare,
    Expression,
    In,
    IsNull,
    Match,
    Not,
    Or,
    TextTest,
)
from workbench.engine.macros import Macros, ParameterPending
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, Kind
from workbench.engine.values import Value, bounds, parse_number, parse_value, round_to
from workbench.engine.words import gettext

_NEGATED = {Op.NE: Op.EQ, Op.NOT_IN: Op.IN, Op.NOT_BETWEEN: Op.BETWEEN}
_NEGATED |= {Op.NOT_EMPTY: Op.EMPTY, Op.NOT_CONTAINS: Op.CONTAINS}


def bind(condition: Node, relation: Relation, macros: Macros) -> Expression:
    """Raises `Invalid` with a finding for each test that does not fit."""
    findings: list[Finding] = []

    def visit(node: Node, place: Place) -> Expression:
        if not isinstance(node, Test):
            key, children = members(node)
            operands = tuple(visit(child, (*place, key, at)) for at, child in enumerate(children))
            return And(operands) if isinstance(node, AllOf) else Or(operands)
        try:
            return _bind_test(node, relation.column(node.field), macros)
        except UserError as error:
            findings.append(Finding(place, str(error)))
        except ParameterPending:
            pass
        return And(())

    predicate = visit(condition, ())
    if findings:
        raise Invalid(findings)
    return predicate


def is_empty(column: Column) -> Expression:
    if column.type.kind is Kind.TEXT:
        return Or((IsNull(column), Compare("eq", column, "")))
    return IsNull(column)


def _bind_test(test: Test, column: Column, macros: Macros) -> Expression:
    if not test.op.accepts(column.type):
        raise UserError(
            gettext("“{label}” does not apply to {field}, a {type} field.").format(
                label=test.op.label(column.type), field=test.field, type=column.type
            )
        )
    texts = [macros.expand(text) for text in test.texts]
    if re.search(r"[\ud800-\udfff]", "".join(texts)):
        raise UserError(gettext("The value is not valid text: it has a broken character. Type it again."))
    if test.op.takes == "range" and texts == test.texts:
        _check_range(column, *texts)
    try:
        affirmed = _affirm(_NEGATED.get(test.op, test.op), column, texts)
    except UserError as error:
        if texts == test.texts:
            raise
        raise UserError(
            gettext("{field} is compared with {texts}. {error}").format(
                field=test.field, texts=", ".join(test.texts), error=error
            )
        ) from None
    return Not(affirmed) if test.op in _NEGATED else affirmed


def _check_range(column: Column, start: str, end: str) -> None:
    low: Any = parse_number(start) if column.type.is_number else _span(column, start)[0]
    high: Any = parse_number(end) if column.type.is_number else _span(column, end)[1]
    if low > high:
        raise UserError(
            gettext("The range starts at {start}, which is past its end, {end}.").format(start=start, end=end)
        )


def _affirm(op: Op, column: Column, texts: list[str]) -> Expression:
    match op:
        case Op.EMPTY:
            return is_empty(column)
        case Op.CONTAINS | Op.STARTS_WITH | Op.ENDS_WITH:
            return Match(cast(TextTest, op.value), column, texts[0])
        case Op.BETWEEN:
            return And((_affirm(Op.GE, column, texts[:1]), _affirm(Op.LE, column, texts[1:])))
        case Op.EQ | Op.IN:
            return _one_of(column, [_span(column, text) for text in texts])
        case Op.GE:
            return _at_least(column, _span(column, texts[0])[0])
        case Op.LE:
            return _at_most(column, _span(column, texts[0])[1])
        case Op.LT:
            return Not(_affirm(Op.GE, column, texts))
        case _:
            return Not(_affirm(Op.LE, column, texts))


Span = tuple[Value | None, Value | None]


def _span(column: Column, text: str) -> Span:
    """The least value of the column's type that is not below `text`, and the greatest not above it.

    They differ for a day of timestamps, cross for 2.5 among integers, and are None past the type's ends.
    """
    type = column.type
    if type.kind in (Kind.INTEGER, Kind.DECIMAL):
        number, (least, greatest) = parse_number(text), bounds(type)
        return (
            None if number > greatest else round_to(max(number, least), type, ROUND_CEILING),
            None if number < least else round_to(min(number, greatest), type, ROUND_FLOOR),
        )
    if type.kind is Kind.TIMESTAMP:
        if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip()):
            day = parse_value(text, DATE)
            assert isinstance(day, date)
            return datetime.combine(day, time.min), datetime.combine(day, time.max)
        # Macros spell a time with no separators, where ISO 8601 wants a T.
        text = re.sub(r"^(\d{8})(\d{2,6})$", r"\1T\2", text)
    value = parse_value(text, type)
    return value, value


def _never(column: Column) -> Expression:
    """False, but unknown where the column is NULL, so that its negation leaves NULL out too."""
    least = round_to(bounds(column.type)[0], column.type)
    return Compare("lt", column, least)


def _at_least(column: Column, value: Value | None) -> Expression:
    return _never(column) if value is None else Compare("ge", column, value)


def _at_most(column: Column, value: Value | None) -> Expression:
    return _never(column) if value is None else Compare("le", column, value)


def _one_of(column: Column, spans: list[Span]) -> Expression:
    exact = tuple(low for low, high in spans if low is not None and low == high)
    tests: list[Expression] = [In(column, exact)] if exact else []
    tests += [And((_at_least(column, low), _at_most(column, high))) for low, high in spans if low != high]
    return tests[0] if len(tests) == 1 else Or(tuple(tests))
