"""DuckDB's names for types, and which of our seven each one is."""

import re

from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Kind, Type

NULL = '"NULL"'
NARROW_INTEGERS = frozenset({"TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"})
INTEGERS = NARROW_INTEGERS | {"BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT"}
FLOATS = frozenset({"FLOAT", "DOUBLE"})

_NAMES = {
    INTEGER: "BIGINT",
    FLOAT: "DOUBLE",
    TEXT: "VARCHAR",
    BOOLEAN: "BOOLEAN",
    DATE: "DATE",
    TIMESTAMP: "TIMESTAMP",
}
_OURS = {
    **{name: type for type, name in _NAMES.items()},
    **dict.fromkeys(INTEGERS, INTEGER),
    **dict.fromkeys(FLOATS, FLOAT),
    **dict.fromkeys((NULL, "JSON", "UUID"), TEXT),
    **dict.fromkeys(("TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), TIMESTAMP),
}


def duck_name(type: Type) -> str:
    return str(type).upper() if type.kind is Kind.DECIMAL else _NAMES[type]


def our_type(name: str) -> Type | None:
    if re.fullmatch(r"DECIMAL\(\d+,\d+\)", name):
        return Type.parse(name)
    return TEXT if re.fullmatch(r"ENUM\(.*\)", name) else _OURS.get(name)


def is_number(name: str) -> bool:
    type = our_type(name)
    return bool(type and type.is_number)
