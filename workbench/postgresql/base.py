"""One writer at a time, and columns that hold and order what SQLite's do.

Every transaction, and every write outside one, first takes the same lock. So a transaction reads nothing
that changes under it, ids are committed in their order, and there is no order of locks to get wrong. A read
outside a transaction waits for nobody.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
from django.db import transaction
from django.db.backends.postgresql import base, features, operations
from django.db.models.fields.json import KeyTransform
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown

WRITE_LOCK = int.from_bytes(b"tagloom")
# At a stricter level, the transaction would see the database as it was before it waited for the lock.
# The second limit takes the lock from a process that is frozen or cut off.
BEGIN = f"""
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '30s';
    SET LOCAL idle_in_transaction_session_timeout = '5min';
    SELECT pg_advisory_xact_lock({WRITE_LOCK})
"""
WRITES = ("INSERT", "UPDATE", "DELETE")
TEXTS = ("CharField", "SlugField", "TextField")
INTEGERS = ("IntegerField", "SmallIntegerField", "PositiveIntegerField", "PositiveSmallIntegerField")


class TextDumper(StrDumperUnknown):
    """Text cannot hold NUL, which a search or an error that quotes data may have. JSON escapes it."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace("\0", "\N{REPLACEMENT CHARACTER}"))


def _as_jsonb(
    key: KeyTransform, compiler: Any, connection: Any, stock: Any = KeyTransform.preprocess_lhs
) -> tuple[str, Any, Any]:
    """A lookup by key parses the text, and so fails on a value that holds NUL."""
    column, params, keys = stock(key, compiler, connection)
    return f"({column})::jsonb" if connection.vendor == "postgresql" else column, params, keys


KeyTransform.preprocess_lhs = _as_jsonb  # type: ignore[method-assign, assignment]


class Features(features.DatabaseFeatures):
    has_select_for_update = False


class Operations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> str:
        return json.dumps(value, cls=encoder)

    def adapt_integerfield_value(self, value: Any, internal_type: str) -> Any:
        return value

    def integer_field_range(self, internal_type: Any) -> tuple[int, int]:
        return 0 if internal_type.startswith("Positive") else -(2**63), 2**63 - 1


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = Features
    ops_class = Operations
    # Forms and definitions limit lengths. jsonb would reorder keys, refuse NUL and make 1e22 an integer.
    data_types = {
        **base.DatabaseWrapper.data_types,
        **dict.fromkeys((*TEXTS, "JSONField"), "text"),
        **dict.fromkeys(INTEGERS, "bigint"),
    }
    data_types_suffix = base.DatabaseWrapper.data_types_suffix | dict.fromkeys(TEXTS, 'COLLATE "C"')

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(self._write_in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, TextDumper)
        return connection

    def ensure_connection(self) -> None:
        """Beat and heartbeats may outlive a connection, and have no request whose end would renew it."""
        if self.connection is not None and self.connection.closed and not self.in_atomic_block:
            self.close()
        super().ensure_connection()

    def _start_transaction_under_autocommit(self) -> None:
        """Django calls this for the outermost `atomic`."""
        with self.wrap_database_errors:
            try:
                self.connection.execute(BEGIN)
            except BaseException:
                with suppress(psycopg.Error):
                    self.connection.rollback()
                raise

    def _write_in_turn(self, execute: Callable[..., Any], sql: Any, *rest: Any) -> Any:
        if self.in_atomic_block or not str(sql).lstrip()[:6].upper().startswith(WRITES):
            return execute(sql, *rest)
        with transaction.atomic(self.alias):
            return execute(sql, *rest)
