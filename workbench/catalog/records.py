"""The rows of any model as JSON and back, exactly: with their ids, their microseconds and no defaults."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, connections
from django.db.models import Field, Model
from django.utils.duration import duration_string

T = TypeVar("T")
AT_ONCE = 2000
_SPELLED = {f"{name}Field" for name in ("Binary", "Date", "DateTime", "Decimal", "Duration", "Time", "UUID")}


def fields_of(model: type[Model]) -> list[Field]:
    return [field for field in model._meta.local_fields if field.concrete]


def to_json(value: object) -> str:
    return json.dumps(value, default=_spelled, ensure_ascii=False, separators=(",", ":"))


def _spelled(value: object) -> str:
    match value:
        case date() | time():
            return value.isoformat()
        case timedelta():
            return duration_string(value)
        case bytes() | memoryview():
            return b64encode(value).decode()
    return str(value)


def in_batches(things: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(things)
    while batch := list(islice(rest, AT_ONCE)):
        yield batch


def insert(model: type[Model], fields: Sequence[Field], rows: Iterable[Sequence[Any]]) -> None:
    """The ORM would set each `auto_now` field anew."""
    quote, readers = connection.ops.quote_name, [_reader(field) for field in fields]
    columns, places = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        for batch in in_batches(rows):
            cursor.executemany(
                f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})",
                [[read(value) for read, value in zip(readers, row, strict=True)] for row in batch],
            )


def _reader(field: Field) -> Callable[[Any], Any]:
    database, kind = connections["default"], getattr(field, "target_field", field).get_internal_type()
    if kind in _SPELLED:
        return lambda value: field.get_db_prep_save(field.to_python(value), database)
    # In a JSON field that takes no NULL, None is JSON's own null.
    prepare = field.get_db_prep_value if kind == "JSONField" and not field.null else field.get_db_prep_save
    return lambda value: prepare(value, database)
