"""Tagloom's own row-wise SQL. SQLGlot is slow to import, so it waits until something is lowered."""

from functools import cache
from typing import TYPE_CHECKING

from workbench.engine.expressions import Expression, Formula, Literal
from workbench.engine.types import TEXT, Kind, Type

if TYPE_CHECKING:
    from sqlglot import exp

_SPELLINGS = {
    # DuckDB leaves out the zero before the point where the type has no digit there.
    Kind.DECIMAL: r"regexp_replace(CAST(a0 AS TEXT), '^(-?)\.', '\10.')",
    Kind.TIMESTAMP: "replace(strftime(a0, '%Y-%m-%d %H:%M:%S.%f'), '.000000', '')",
}


@cache
def _tree(constant: str) -> "exp.Expr":
    from sqlglot import parse_one

    return parse_one(constant, dialect="duckdb")


def sql(constant: str, type: Type, *operands: Expression) -> Formula:
    """`constant` calls its operands a0, a1 and so on. Whatever a user wrote goes in as an operand."""
    return Formula(_tree(constant).copy(), operands, type)


def call(function: str, type: Type, *operands: Expression) -> Formula:
    from sqlglot import exp

    return Formula(exp.func(function, *_references(len(operands)), dialect="duckdb"), operands, type)


def first_match(cases: list[tuple[Expression, Expression]], otherwise: Expression) -> Formula:
    """The value of the first (test, value) whose test is true."""
    from sqlglot import exp

    *terms, default = _references(2 * len(cases) + 1)
    ifs = [exp.If(this=test, true=value) for test, value in zip(terms[::2], terms[1::2], strict=True)]
    operands = (*(operand for case in cases for operand in case), otherwise)
    return Formula(exp.Case(ifs=ifs, default=default), operands, otherwise.type)


def only_if(test: Expression, value: Expression) -> Formula:
    return first_match([(test, value)], Literal(None, value.type))


def try_cast(value: Expression, type: Type) -> Expression:
    from workbench.engine.sql import terms

    return value if value.type == type else Formula(terms.try_cast(_references(1)[0], type), (value,), type)


def text(constant: str) -> Literal:
    return Literal(constant, TEXT)


def as_text(value: Expression) -> Expression:
    """Spelled as `value_text` spells it."""
    if value.type == TEXT:
        return value
    return sql(_SPELLINGS.get(value.type.kind, "CAST(a0 AS TEXT)"), TEXT, value)


def _references(count: int) -> list["exp.Expr"]:
    from sqlglot import exp

    return [exp.column(f"a{position}") for position in range(count)]
