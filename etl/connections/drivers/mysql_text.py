"""MySQL's spelling of names, types and values. PyMySQL has no composer of statements, as psycopg has."""

from collections.abc import Iterable, Sequence
from typing import NewType

import pyarrow as pa
from sqlglot import exp

from etl.connections.tables import Column, Span, number_column
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Field, decimal
from workbench.engine.values import Value

Sql = NewType("Sql", str)
"""Made only of our own words, quoted names, and placeholders for values."""

PLAIN = {
    **dict.fromkeys(("tinyint", "smallint", "mediumint", "int", "bigint", "year"), INTEGER),
    **dict.fromkeys(("char", "varchar", "tinytext", "text", "mediumtext", "longtext", "uuid", "enum"), TEXT),
    "double": FLOAT,
    "date": DATE,
}
SPELLED = ("json", "set", "time", "inet4", "inet6")
CREATED = {INTEGER: "bigint", FLOAT: "double", TEXT: "longtext", TIMESTAMP: "datetime(6)", BOOLEAN: "boolean"}
"""The other types are spelled as ours are."""
KEY_CHARACTERS = 700


def compose(template: str, *parts: Sql) -> Sql:
    return Sql(template.format(*parts))


def listed(parts: Iterable[Sql]) -> Sql:
    return Sql(", ".join(parts))


def name_of(*names: str) -> Sql:
    quoted = (exp.to_identifier(name, quoted=True).sql("mysql") for name in names)
    return Sql(".".join(quoted).replace("%", "%%"))


def column(
    name: str, kind: str, native: str, comment: str, precision: str, scale: str, fraction: str
) -> Column:
    match kind:
        case "decimal":
            return number_column(name, native, comment, int(precision), int(scale))
        case "bigint" if "unsigned" in native:
            return Column(name, native, decimal(20, 0), comment)
        case "bit":
            return Column(name, native, INTEGER if int(precision) < 64 else decimal(20, 0), comment, "bits")
        case "float":
            return Column(name, native, FLOAT, comment, "single")
        case "datetime" | "timestamp":
            return Column(
                name, native, TIMESTAMP, comment, "instant" if kind == "timestamp" else "", int(fraction)
            )
        case _ if kind in PLAIN:
            return Column(name, native, PLAIN[kind], comment)
    return Column(name, native, TEXT, comment, "other" if kind in SPELLED else "binary")


def selected(column: Column) -> Sql:
    """Left as it is, a FLOAT would be sent with only six digits, and a BIT as bytes."""
    return compose({"single": "{} + 0e0", "bits": "{} + 0"}.get(column.trait, "{}"), name_of(column.name))


def spelled(column: Column, values: Sequence[bytes | None]) -> pa.Array:
    if column.trait == "binary":
        return pa.array([None if each is None else f"\\x{each.hex()}" for each in values], pa.large_string())
    texts = pa.array(values, pa.large_binary()).cast(pa.large_string())
    if column.trait == "single":
        return texts.cast(pa.float64()).cast(pa.float32()).cast(pa.large_string())
    return texts


def test(span: Span | None) -> tuple[Sql, list[Value | Sequence[Value] | None]]:
    if span is None:
        return Sql("true"), []
    name, has_end = name_of(span.column.name), span.high is not None
    if span.values:
        return compose("{} IN %s", name), [tuple(span.values)]
    template = "{0} >= %s" + " AND {0} < %s" * has_end
    if span.or_null:
        # A zero date is NULL here.
        template += " OR {0} IS NULL" + " OR {0} < '0001-01-01'" * span.column.type.is_temporal
    return compose(template, name), [span.low, *[span.high] * has_end]


def structure(fields: Sequence[Field], key: Sequence[str]) -> Sql:
    """A key's text must have a length, and an index has room for only so much."""
    texts = [each.name for each in fields if each.name in key and each.type == TEXT]
    short = {name: f"varchar({KEY_CHARACTERS // len(texts)})" for name in texts}
    parts = [
        compose(
            "{} {}", name_of(each.name), Sql(short.get(each.name) or CREATED.get(each.type, str(each.type)))
        )
        for each in fields
    ]
    return listed([*parts, *[compose("PRIMARY KEY ({})", listed(map(name_of, key)))] * bool(key)])
