"""The one Arrow type that stands for each of ours, in memory and in files."""

from collections.abc import Generator, Iterable

import pyarrow as pa

from workbench.engine.expressions import Column
from workbench.engine.plan import stored_name
from workbench.engine.types import Field, Kind, Type

Tables = Generator[pa.Table, None, None]

_ARROW_TYPES = {
    Kind.INTEGER: pa.int64(),
    Kind.FLOAT: pa.float64(),
    Kind.TEXT: pa.large_string(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.DATE: pa.date32(),
    Kind.TIMESTAMP: pa.timestamp("us"),
}


def arrow_type(type: Type) -> pa.DataType:
    return pa.decimal128(type.precision, type.scale) if type.kind is Kind.DECIMAL else _ARROW_TYPES[type.kind]


def stored_schema(fields: Iterable[Field]) -> pa.Schema:
    return pa.schema([(stored_name(at), arrow_type(field.type)) for at, field in enumerate(fields)])


def result_schema(columns: Iterable[Column]) -> pa.Schema:
    return pa.schema([(column.id, arrow_type(column.type)) for column in columns])
