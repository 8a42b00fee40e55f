"""Fits new rows to a stored table: columns are matched by name, and number types grow."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from workbench.engine.errors import UserError
from workbench.engine.fitting import INTEGER_DIGITS, Misfit, fit
from workbench.engine.types import DATE, FLOAT, INTEGER, MAX_PRECISION, TIMESTAMP, Field, Type, decimal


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
        if type := common_type(field.type, incoming[at].type):
            fields.append(Field(field.name, type))
        else:
            problems.append(f"“{field.name}” is {field.type} in the table, but {incoming[at].type} here.")
    problems += [f"The table has no column “{name}”." for at, name in enumerate(names) if at not in order]
    if problems:
        raise UserError(
            f"These rows cannot be appended. {' '.join(problems)} Mend the file, or replace the table."
        )
    return Appending(tuple(fields), order)


def common_type(stored: Type, incoming: Type) -> Type | None:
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
    try:
        return fit(column, field.type)
    except Misfit as misfit:
        raise UserError(
            f"The field “{field.name}” would have to become {field.type}, which cannot hold every digit of "
            f"{misfit}. Choose its type, or replace the table."
        ) from None
