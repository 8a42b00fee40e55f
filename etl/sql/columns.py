"""The fields that a CREATE TABLE lists."""

from collections.abc import Iterable

from django.utils.translation import gettext

from etl.sql.cursor import Cursor
from etl.sql.statements import Fault, Name, blaming
from workbench.engine.names import NAME_LENGTH
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Type, decimal

_TYPES = {
    **dict.fromkeys(("INTEGER", "INT", "BIGINT", "SMALLINT", "TINYINT"), INTEGER),
    **dict.fromkeys(("FLOAT", "DOUBLE", "REAL"), FLOAT),
    **dict.fromkeys(("TEXT", "VARCHAR", "STRING", "CHAR"), TEXT),
    **dict.fromkeys(("BOOLEAN", "BOOL"), BOOLEAN),
    **dict.fromkeys(("TIMESTAMP", "DATETIME"), TIMESTAMP),
    **dict.fromkeys(("DECIMAL", "NUMERIC"), decimal(18, 3)),
    "DATE": DATE,
}


def read_column(cursor: Cursor) -> tuple[Name, Type]:
    name = cursor.name()
    if not 0 < len(name.text.strip()) <= NAME_LENGTH:
        raise Fault(
            gettext("A field's name has 1 to {name_length} characters.").format(name_length=NAME_LENGTH),
            name.span,
        )
    if name.text.upper() == "PRIMARY" and cursor.key() == "KEY":
        raise Fault(gettext("A script cannot give a table a primary key. Leave it out."), name.span)
    type = _read_type(cursor)
    skip_comment(cursor)
    return name, type


def skip_comment(cursor: Cursor) -> None:
    if cursor.skip("COMMENT"):
        cursor.take(gettext("a text in single quotes"), "text")


def _read_type(cursor: Cursor) -> Type:
    start = cursor.at
    if (type := _TYPES.get(cursor.key())) is None:
        raise cursor.unexpected(
            gettext("a type: INTEGER, DECIMAL(p, s), FLOAT, TEXT, BOOLEAN, DATE or TIMESTAMP")
        )
    cursor.at += 1
    cursor.skip("PRECISION")
    if cursor.key() != "(" or not (type == TEXT or type.precision):
        return type
    sizes = cursor.listed(lambda: cursor.take(gettext("a number"), "number").text)
    if len(sizes) > 2 or not all(size.isdecimal() and len(size) < 10 for size in sizes):
        raise Fault(gettext("Write a size like DECIMAL(18, 3) or VARCHAR(20)."), cursor.since(start))
    with blaming(cursor.since(start)):
        return type if type == TEXT else decimal(*map(int, [*sizes, "0"][:2]))


def read_partition_column(cursor: Cursor) -> tuple[Name, Type | None]:
    """One with no type is among the table's other fields."""
    return (cursor.name(), None) if cursor.key(1) in (",", ")") else read_column(cursor)


def check_distinct(names: Iterable[Name]) -> None:
    seen = set()
    for name in names:
        if name.text.casefold() in seen:
            raise Fault(gettext("The field “{text}” is named twice.").format(text=name.text), name.span)
        seen.add(name.text.casefold())
