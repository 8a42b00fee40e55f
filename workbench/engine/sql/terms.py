"""The smallest pieces of SQL: names, types and values."""

from sqlglot import exp

from workbench.engine.expressions import Column
from workbench.engine.plan import SortKey
from workbench.engine.types import Kind, Type
from workbench.engine.values import Value, value_text

_TYPE_NAMES = {
    Kind.INTEGER: "BIGINT",
    Kind.DECIMAL: "DECIMAL",
    Kind.FLOAT: "DOUBLE",
    Kind.TEXT: "TEXT",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: "TIMESTAMPNTZ",
}


def sql_type(type: Type) -> exp.DataType:
    sizes = (type.precision, type.scale) if type.kind is Kind.DECIMAL else ()
    parameters = [exp.DataTypeParam(this=exp.Literal.number(size)) for size in sizes]
    return exp.DataType(this=exp.DataType.Type[_TYPE_NAMES[type.kind]], expressions=parameters)


def cast(term: exp.Expr, type: Type) -> exp.Expr:
    return exp.Cast(this=term, to=sql_type(type))


def try_cast(term: exp.Expr, type: Type) -> exp.Expr:
    return exp.TryCast(this=term, to=sql_type(type))


def reference(column: Column, table: str | None = None) -> exp.Expr:
    return exp.column(column.id, table)


def named(term: exp.Expr, column: Column) -> exp.Expr:
    return exp.Alias(this=term, alias=exp.to_identifier(column.id))


def when(condition: exp.Expr, then: exp.Expr, otherwise: exp.Expr | None = None) -> exp.Expr:
    return exp.Case(ifs=[exp.If(this=condition, true=then)], default=otherwise)


def ordered(key: SortKey) -> exp.Expr:
    return exp.Ordered(this=reference(key.column), desc=key.descending, nulls_first=False)


def within(call: exp.Expr, window: exp.Window | None) -> exp.Expr:
    if window is None:
        return call
    applied = window.copy()
    applied.set("this", call)
    return applied


class Parameters:
    """Text travels beside the query and not in it, so that the query holds nothing that a user wrote."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    @property
    def values(self) -> dict[str, str]:
        return {name: text for text, name in self._names.items()}

    def text(self, text: str) -> exp.Expr:
        return exp.Placeholder(this=self._names.setdefault(text, f"p{len(self._names)}"))

    def value(self, value: Value | None, type: Type) -> exp.Expr:
        if value is None:
            return cast(exp.Null(), type)
        return cast(
            self.text(value) if isinstance(value, str) else exp.Literal.string(value_text(value)), type
        )
