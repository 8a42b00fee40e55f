"""PostgreSQL, with COPY in both directions."""

import os
import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
import pyarrow as pa
from psycopg.sql import SQL, Composable, Identifier, Literal

from etl.connections.drivers.base import CONNECT_SECONDS, Session
from etl.connections.drivers.copying import copy_in, copy_out
from etl.connections.models import Connection
from etl.connections.passwords import password_of
from etl.connections.tables import Column, Span, Table, number_column
from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Field

SETTINGS = {
    "TimeZone": "UTC",
    "DateStyle": "ISO",
    "IntervalStyle": "iso_8601",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "default_transaction_read_only": "on",
}
PLAIN = {
    **dict.fromkeys(("smallint", "integer", "bigint"), INTEGER),
    **dict.fromkeys(("text", "character varying", "character", "uuid"), TEXT),
    "double precision": FLOAT,
    "boolean": BOOLEAN,
    "date": DATE,
}
CREATED = {INTEGER: "bigint", FLOAT: "double precision"}
"""The other types are spelled as ours are."""

SCHEMAS = """SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND has_schema_privilege(oid, 'USAGE') ORDER BY 1"""
TABLES = """SELECT relname, coalesce(obj_description(c.oid, 'pg_class'), ''), c.oid, relkind IN ('r', 'p')
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname::text = %(schema)s AND relkind IN ('r', 'p', 'v', 'm', 'f')
    AND relname::text = coalesce(%(name)s, relname::text) ORDER BY 1"""
COLUMNS = """SELECT attname, CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)
    ELSE format_type(atttypid, atttypmod) END, coalesce(col_description(attrelid, attnum), '')
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
KEYS = """SELECT array(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid
    AND attnum = ANY (indkey[:indnkeyatts - 1]) ORDER BY attnum) FROM pg_index
    WHERE indrelid = %s AND indisunique AND indpred IS NULL AND indexprs IS NULL ORDER BY indisprimary DESC"""
FOLLOWERS = """SELECT nspname || '.' || relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE c.oid <> %(table)s::regclass AND NOT relispartition AND c.oid IN (
    SELECT conrelid FROM pg_constraint WHERE confrelid = %(table)s::regclass
    AND confdeltype IN ('c', 'n', 'd')
    UNION SELECT inhrelid FROM pg_inherits WHERE inhparent = %(table)s::regclass) ORDER BY 1"""
QUOTING_THE_ROW = ("23502", "23514")
"""Their detail has the stored row's other columns, which a grant to deliver does not let anyone read."""


class PostgreSQL(Session):
    errors = (psycopg.Error,)
    longest_name = 63
    upserts_by_any_key = False

    def __init__(self, connection: Connection, budget: Budget) -> None:
        super().__init__(connection, budget)
        authorities = ssl.get_default_verify_paths().cafile or "system"
        self._link = psycopg.connect(
            host=connection.host,
            port=connection.port,
            dbname=connection.database,
            user=connection.username,
            password=password_of(connection),
            passfile=f"{os.devnull}/none",
            sslmode="verify-full" if connection.verifies_tls else "prefer",
            sslrootcert=authorities if connection.verifies_tls else None,
            connect_timeout=CONNECT_SECONDS,
            keepalives_idle=30,
            client_encoding="UTF8",
            application_name="Tagloom",
            autocommit=True,
        )
        limit = {"statement_timeout": str(int(min(budget.seconds * 1000, 2**31 - 1)))}
        each = (SQL("set_config({}, {}, false)").format(*pair) for pair in (SETTINGS | limit).items())
        self._do("SELECT {}", SQL(", ").join(each))

    @staticmethod
    def explain(error: Exception) -> tuple[str, bool]:
        assert isinstance(error, psycopg.Error)
        state = error.sqlstate
        detail = None if state in QUOTING_THE_ROW else error.diag.message_detail
        said = filter(None, [error.diag.message_primary, detail])
        is_lost = state.startswith(("08", "57P")) if state else isinstance(error, psycopg.OperationalError)
        return ". ".join(said) or str(error).partition("\n")[0], is_lost

    def close(self) -> None:
        self._link.close()

    def _do(self, template: str, *parts: Composable) -> None:
        self._link.execute(SQL(template).format(*parts))

    def _ask(self, query: str, values: Any = None) -> list[Any]:
        return self._link.execute(query, values).fetchall()

    def version(self) -> str:
        return f"PostgreSQL {self._ask('SHOW server_version')[0][0].split()[0]}"

    def schemas(self) -> list[str]:
        return [name for (name,) in self._ask(SCHEMAS)]

    def tables(self, schema: str) -> dict[str, str]:
        return dict(row[:2] for row in self._ask(TABLES, {"schema": schema, "name": None}))

    def describe(self, schema: str, name: str) -> Table | None:
        for _, comment, oid, is_table in self._ask(TABLES, {"schema": schema, "name": name}):
            columns = {row[0]: _column(*row) for row in self._ask(COLUMNS, [oid])}
            return Table(schema, name, comment, columns, [key for (key,) in self._ask(KEYS, [oid])], is_table)
        return None

    def emptied_with(self, table: Table) -> list[str]:
        spelled = Identifier(table.schema, table.name).as_string(self._link)
        return [name for (name,) in self._ask(FOLLOWERS, {"table": spelled})]

    def snapshot(self, schema: str, name: str) -> None:
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        self._do(begin)
        try:
            # To a snapshot from before the lock, a table that was truncated and refilled would be empty.
            self._do("LOCK TABLE {} IN ACCESS SHARE MODE", Identifier(schema, name))
        except psycopg.ProgrammingError:
            self._do("ROLLBACK")  # Some kinds of table cannot be locked, and some grants do not allow it.
            self._do(begin)

    def read(
        self, table: Table, columns: Sequence[Column], span: Span | None = None, limit: int | None = None
    ) -> Tables:
        statement = SQL("COPY (SELECT {} FROM {} WHERE {} LIMIT {}) TO STDOUT (FORMAT csv)").format(
            _names(each.name for each in columns), Identifier(table.schema, table.name), _test(span), limit
        )
        return copy_out(self._link, statement, len(columns), self.budget)

    @contextmanager
    def writing(self, schema: str, name: str) -> Iterator[None]:
        self._do("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE")
        self._ask("SELECT pg_advisory_xact_lock(hashtext(%s), hashtext(%s))", [schema, name])
        yield

    def create(
        self,
        schema: str,
        name: str,
        fields: Sequence[Field],
        key: Sequence[str],
        comment: str,
        rows: Iterable[pa.Table],
    ) -> None:
        table = Identifier(schema, name)
        parts = [
            SQL("{} {}").format(Identifier(each.name), SQL(CREATED.get(each.type, str(each.type))))
            for each in fields
        ]
        self._do("CREATE TABLE {} ({})", table, SQL(", ").join(parts))
        self._do("COMMENT ON TABLE {} IS {}", table, Literal(comment))
        copy_in(self._link, table, _names(each.name for each in fields), rows)
        if key:
            self._do("ALTER TABLE {} ADD PRIMARY KEY ({})", table, _names(key))

    def replace(self, table: Table, names: Sequence[str], rows: Iterable[pa.Table]) -> None:
        # TRUNCATE would hold up the table's readers, and show some of them no rows.
        self._do("DELETE FROM {}", target := Identifier(table.schema, table.name))
        copy_in(self._link, target, _names(names), rows)

    def upsert(
        self, table: Table, names: Sequence[str], key: Sequence[str], rows: Iterable[pa.Table]
    ) -> None:
        target, incoming, all = (
            Identifier(table.schema, table.name),
            Identifier("pg_temp", "new"),
            _names(names),
        )
        self._do("CREATE TEMP TABLE {} ON COMMIT DROP AS SELECT {} FROM {} LIMIT 0", incoming, all, target)
        copy_in(self._link, incoming, all, rows)
        changes = [SQL("{0} = excluded.{0}").format(Identifier(name)) for name in names if name not in key]
        action = SQL("UPDATE SET {}").format(SQL(", ").join(changes)) if changes else SQL("NOTHING")
        template = "INSERT INTO {} ({}) SELECT * FROM {} ON CONFLICT ({}) DO {}"
        self._do(template, target, all, incoming, _names(key), action)

    def commit(self) -> None:
        self._do("COMMIT")


def _names(names: Iterable[str]) -> Composable:
    return SQL(", ").join(map(Identifier, names))


def _test(span: Span | None) -> Composable:
    if span is None:
        return SQL("true")
    if span.values:
        return SQL("{} IN ({})").format(
            Identifier(span.column.name), SQL(", ").join(map(Literal, span.values))
        )
    template = "{0} >= {1}" + " AND {0} < {2}" * (span.high is not None) + " OR {0} IS NULL" * span.or_null
    return SQL(template).format(Identifier(span.column.name), span.low, span.high)


def _column(name: str, native: str, comment: str) -> Column:
    if found := re.fullmatch(r"numeric(?:\((\d+),(-?\d+)\))?", native):
        return number_column(name, native, comment, int(found[1] or 0), int(found[2] or 0))
    if found := re.fullmatch(r"timestamp(?:\((\d)\))? with(out)? time zone", native):
        return Column(name, native, TIMESTAMP, comment, "" if found[2] else "instant", int(found[1] or 6))
    if native == "real":
        return Column(name, native, FLOAT, comment, "single")
    if type := PLAIN.get(re.sub(r"\(\d+\)$", "", native)):
        return Column(name, native, type, comment)
    return Column(name, native, TEXT, comment, "binary" if native == "bytea" else "other")
