"""Fits new rows to a stored table: columns are matched by name, and number types grow."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.errors import UserError
from workbench.engine.types import DATE, FLOAT, INTEGER, MAX_PRECISION, TIMESTAMP, Field, Type, decimal
from workbench.engine.values import value_text

INTEGER_DIGITS = 19
# A float holds every number of this many digits.
FLOAT_DIGITS = 15


@dataclass(frozen=True)
class Appending:
    fields: tuple[Field, ...]
    """The table's fields after the append."""
    order: list[int]
    """For each field, the position of its incoming column."""


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The position of that very name, or else of the only one that differs from it in letter case alone."""
    if name in names:
        return names.index(name)
    alike = [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def match_fields(stored: Sequence[Field], incoming: Sequence[Field]) -> Appending:
    names = [field.name for field in incoming]
    reserved = set(names) & {field.name for field in stored}
    fields: list[Field] = []
    order: list[int] = []
    problems = []
    for field in stored:
        at = find_name(field.name, names)
        if at is None or at in order or (names[at] != field.name and names[at] in reserved):
            problems.append(f"The column “{field.name}” is missing.")
            continue
        order.append(at)
        if type := _common_type(field.type, incoming[at].type):
            fields.append(Field(field.name, type))
        else:
            problems.append(f"“{field.name}” is {field.type} in the table, but {incoming[at].type} here.")
    problems += [f"The table has no column “{name}”." for at, name in enumerate(names) if at not in order]
    if problems:
        raise UserError(
            f"These rows cannot be appended. {' '.join(problems)} Mend the file, or replace the table."
        )
    return Appending(tuple(fields), order)


def _common_type(stored: Type, incoming: Type) -> Type | None:
    if stored == incoming or (stored, incoming) == (TIMESTAMP, DATE):
        return stored
    if not (stored.is_number and incoming.is_number):
        return None
    if FLOAT in (stored, incoming):
        return FLOAT
    whole = max(INTEGER_DIGITS if t == INTEGER else t.precision - t.scale for t in (stored, incoming))
    scale = max(stored.scale, incoming.scale)
    if scale == stored.scale and whole == stored.precision - stored.scale:
        return stored
    return decimal(18 if whole + scale <= 18 else MAX_PRECISION, scale)


def widen(tables: Iterable[pa.Table], fields: Sequence[Field]) -> Iterator[pa.Table]:
    """The tables with the fields' names and types. Their columns are in the fields' order."""
    for table in tables:
        columns = [_widen(column, field) for column, field in zip(table.columns, fields, strict=True)]
        yield pa.table(columns, names=[field.name for field in fields])


def _widen(column: pa.ChunkedArray, field: Field) -> pa.ChunkedArray:
    if column.type == arrow_type(field.type):
        return column
    try:
        return _cast(column, field.type)
    except pa.ArrowInvalid:
        raise UserError(
            f"The field “{field.name}” would have to become {field.type}, which cannot hold every digit of "
            f"{value_text(_first_misfit(column, field.type))}. Choose its type, or replace the table."
        ) from None


def _cast(column: pa.ChunkedArray, type: Type) -> pa.ChunkedArray:
    if type == FLOAT:
        return _to_float(column)
    if type.is_number and pa.types.is_floating(column.type):
        # Arrow would round.
        column = column.cast(pa.string())
    elif pa.types.is_integer(column.type):
        column = column.cast(pa.decimal128(INTEGER_DIGITS, 0))
    if pa.types.is_decimal(column.type):
        # With twice the digits, moving the point cannot overflow.
        column = column.cast(pa.decimal256(2 * MAX_PRECISION, column.type.scale))
    return column.cast(arrow_type(type))


def _to_float(column: pa.ChunkedArray) -> pa.ChunkedArray:
    # Parsing text gives the nearest float, which Arrow's cast from a decimal does not.
    texts = column.cast(pa.string())
    for text in texts.filter(pc.greater(pc.binary_length(texts), FLOAT_DIGITS)).unique().to_pylist():
        if Decimal(repr(float(text))) != Decimal(text):
            raise pa.ArrowInvalid(text)
    return texts.cast(pa.float64())


def _first_misfit(column: pa.ChunkedArray, type: Type) -> int | Decimal | float:
    while len(column) > 1:
        half = len(column) // 2
        try:
            _cast(column[:half], type)
            column = column[half:]
        except pa.ArrowInvalid:
            column = column[:half]
    return column[0].as_py()
