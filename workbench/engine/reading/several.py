"""Several files as one table. Columns go by name, and each type is settled on all the files."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce

import pyarrow as pa

from workbench.engine.appending import common_type, find_name, match_fields, widen
from workbench.engine.errors import Stopped, UserError
from workbench.engine.reading.report import counted, listed, quoted
from workbench.engine.reading.source import Reading
from workbench.engine.types import TEXT, Field, Type


def read_several(
    names: Sequence[str], read: Callable[[int, Sequence[Field]], Reading], existing: Sequence[Field]
) -> Reading:
    """`read` takes a file's position, and the types that its columns should have."""
    if len(names) == 1:
        return read(0, existing)

    def named(at: int, fields: Sequence[Field]) -> Reading:
        try:
            return read(at, fields)
        except UserError as error:
            if not isinstance(error, Stopped):
                error.args = (f"{names[at]}: {error}",)
            raise

    parts = [named(0, existing)]
    for at in range(1, len(names)):
        parts.append(named(at, existing))
        _check_columns(names[0], parts[0], names[at], parts[at])
    fields = tuple(Field(field.name, _type_in(parts, field.name)) for field in parts[0].fields)
    parts = [part if _fits(part, fields) else named(at, fields) for at, part in enumerate(parts)]
    orders = [match_fields(fields, part.fields).order for part in parts]

    def tables() -> Iterator[pa.Table]:
        for part, order in zip(parts, orders, strict=True):
            yield from widen((table.select(order) for table in part.tables()), fields)

    notes = [f"Read {counted(len(names), 'file')}, in this order: {listed(names)}."]
    notes += [f"{name}: {note}" for name, part in zip(names, parts, strict=True) for note in part.notes]
    rows, converted = sum(part.rows for part in parts), any(part.converted_times for part in parts)
    return Reading(fields, rows, tables, notes, converted, parts[0].detected, sheets=parts[0].sheets)


def _own(part: Reading, name: str) -> Field | None:
    at = find_name(name, [field.name for field in part.fields])
    return None if at is None else part.fields[at]


def _check_columns(first_name: str, first: Reading, name: str, part: Reading) -> None:
    missing = [field.name for field in first.fields if not _own(part, field.name)]
    extra = [field.name for field in part.fields if not _own(first, field.name)]
    if differences := [f"{verb} {listed(of)}" for verb, of in (("lacks", missing), ("adds", extra)) if of]:
        raise UserError(
            f"Beside {quoted(first_name)}, {quoted(name)} {' and '.join(differences)}. "
            "Files that are loaded together need the same columns."
        )


def _type_in(parts: Sequence[Reading], name: str) -> Type:
    types = [own.type for part in parts if (own := _own(part, name)) and own.name not in part.untyped]
    return reduce(lambda a, b: common_type(a, b) or common_type(b, a) or TEXT, types or [TEXT])


def _fits(part: Reading, fields: Sequence[Field]) -> bool:
    """If not, it is read again, so that a number which must be text keeps its spelling."""
    return all((own := _own(part, field.name)) and common_type(field.type, own.type) for field in fields)
