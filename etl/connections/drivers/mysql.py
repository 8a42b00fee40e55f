"""MySQL and MariaDB."""

import hashlib
import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

import pyarrow as pa
import pymysql
from pymysql.constants import ER
from pymysql.converters import encoders
from pymysql.cursors import SSCursor

from etl.connections.drivers import mysql_text as text
from etl.connections.drivers.base import CONNECT_SECONDS, Session
from etl.connections.drivers.mysql_text import Sql, compose, listed, name_of
from etl.connections.models import Connection
from etl.connections.passwords import password_of
from etl.connections.tables import Column, Span, Table
from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.types import Field

READ_ROWS = 20_000
STATEMENT_BYTES = 2**19
LONGEST_WAIT = 365 * 86400
LOST = (0, 1053, 1927, 2006, 2013)
SETTINGS = """SET time_zone = '+00:00', net_write_timeout = 600,
    sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"""
SCHEMAS = """SELECT schema_name FROM information_schema.schemata
    WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 1"""
TABLES = """SELECT table_name, IF(table_type = 'VIEW', '', table_comment) FROM information_schema.tables
    WHERE table_schema = %s ORDER BY 1"""
TABLE = """SELECT table_comment,
    (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine)
    FROM information_schema.tables t WHERE table_schema = %s AND table_name = %s"""
COLUMNS = """SELECT column_name, data_type, column_type, column_comment, numeric_precision, numeric_scale,
    datetime_precision FROM information_schema.columns WHERE table_schema = %s AND table_name = %s
    ORDER BY ordinal_position"""
KEYS = """SELECT index_name, column_name FROM information_schema.statistics WHERE table_schema = %s
    AND table_name = %s AND non_unique = 0 ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index"""
FOLLOWERS = """SELECT concat(constraint_schema, '.', table_name)
    FROM information_schema.referential_constraints WHERE unique_constraint_schema = %s
    AND referenced_table_name = %s AND delete_rule NOT IN ('RESTRICT', 'NO ACTION') ORDER BY 1"""


class MySQL(Session):
    errors = (pymysql.MySQLError, ssl.SSLError)
    longest_name = 64
    upserts_by_any_key = True

    def __init__(self, connection: Connection, budget: Budget) -> None:
        super().__init__(connection, budget)
        self._seconds = int(min(budget.seconds, LONGEST_WAIT))
        self._rename: Sql | None = None
        self._link: Any = pymysql.connect(
            host=connection.host,
            port=connection.port,
            database=connection.database,
            user=connection.username,
            password=password_of(connection).encode(),
            ssl=ssl.create_default_context() if connection.verifies_tls else None,
            connect_timeout=CONNECT_SECONDS,
            read_timeout=self._seconds,
            write_timeout=self._seconds,
            charset="utf8mb4",
            # With no decoders, every value stays as the server spelled it.
            conv=encoders,
            use_unicode=False,
            autocommit=True,
        )
        self._ask(SETTINGS)
        self._ask("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    @staticmethod
    def explain(error: Exception) -> tuple[str, bool]:
        return str(error.args[-1]) or "It is closed", error.args[0] in LOST

    def close(self) -> None:
        if self._link.open:
            self._link.close()

    def _ask(self, statement: str, values: Sequence[object] = ()) -> list[list[str]]:
        with self._link.cursor() as cursor:
            cursor.execute(statement, tuple(values))
            return [[(value or b"").decode() for value in row] for row in cursor.fetchall()]

    def version(self) -> str:
        [[version]] = self._ask("SELECT version()")
        return f"{'MariaDB' if 'MariaDB' in version else 'MySQL'} {version.partition('-')[0]}"

    def schemas(self) -> list[str]:
        return [name for (name,) in self._ask(SCHEMAS)]

    def tables(self, schema: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self._ask(TABLES, [schema])}

    def describe(self, schema: str, name: str) -> Table | None:
        for comment, transactions in self._ask(TABLE, [schema, name]):
            columns = {row[0]: text.column(*row) for row in self._ask(COLUMNS, [schema, name])}
            indexes = groupby(self._ask(KEYS, [schema, name]), lambda row: row[0])
            keys = [[column for _, column in rows] for _, rows in indexes]
            return Table(schema, name, comment, columns, keys, transactions == "YES")
        return None

    def emptied_with(self, table: Table) -> list[str]:
        return [name for (name,) in self._ask(FOLLOWERS, [table.schema, table.name]) if name != str(table)]

    def snapshot(self, schema: str, name: str) -> None:
        self._ask("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
        with suppress(pymysql.ProgrammingError):  # It does not exist.
            # This holds the table's structure until the end.
            self._ask(compose("SELECT 1 FROM {} LIMIT 0", name_of(schema, name)))

    def read(
        self, table: Table, columns: Sequence[Column], span: Span | None = None, limit: int | None = None
    ) -> Tables:
        test, values = text.test(span)
        parts = listed(map(text.selected, columns)), name_of(table.schema, table.name), test
        cursor = self._link.cursor(SSCursor)
        try:
            cursor.execute(compose("SELECT {} FROM {} WHERE {} LIMIT %s", *parts), (*values, limit or 2**63))
            while rows := cursor.fetchmany(READ_ROWS):
                self.budget.check()
                arrays = list(map(text.spelled, columns, zip(*rows, strict=True)))
                yield pa.table(arrays, names=[str(at) for at in range(len(columns))])
        except BaseException:
            # PyMySQL would read all the rest of the result before it let go of the cursor.
            if self._link._result:
                self._link._result.unbuffered_active = False
            cursor.connection = None
            self.close()
            raise

    @contextmanager
    def writing(self, schema: str, name: str) -> Iterator[None]:
        self._spare = f"tagloom_new_{hashlib.sha256(f'{schema}.{name}'.encode()).hexdigest()[:16]}"
        if self._ask("SELECT get_lock(%s, %s)", [self._spare, self._seconds]) != [["1"]]:
            raise UserError(f"Another delivery to {schema}.{name} has not ended.")
        self._ask("SET SESSION TRANSACTION READ WRITE")
        self._ask("START TRANSACTION")
        try:
            yield
        finally:
            if self._rename:
                with suppress(*self.errors):
                    self._ask(compose("DROP TABLE {}", name_of(schema, self._spare)))

    def create(
        self,
        schema: str,
        name: str,
        fields: Sequence[Field],
        key: Sequence[str],
        comment: str,
        rows: Iterable[pa.Table],
    ) -> None:
        """CREATE cannot be rolled back, so the table gets its name only once it is full."""
        spare = name_of(schema, self._spare)
        self._ask(compose("DROP TABLE IF EXISTS {}", spare))
        exact = "utf8mb4_nopad_bin" if self.version().startswith("MariaDB") else "utf8mb4_0900_bin"
        template = "CREATE TABLE {} ({}) ENGINE InnoDB CHARACTER SET utf8mb4 COLLATE {} COMMENT %s"
        self._ask(compose(template, spare, text.structure(fields, key), name_of(exact)), [comment])
        self._rename = compose("RENAME TABLE {} TO {}", spare, name_of(schema, name))
        self._ask("START TRANSACTION")
        self._insert(spare, [each.name for each in fields], rows)

    def replace(self, table: Table, names: Sequence[str], rows: Iterable[pa.Table]) -> None:
        self._ask(compose("DELETE FROM {}", target := name_of(table.schema, table.name)))
        self._insert(target, names, rows)

    def upsert(
        self, table: Table, names: Sequence[str], key: Sequence[str], rows: Iterable[pa.Table]
    ) -> None:
        # A collation may take “a” for “A”. A subquery of two rows is the only way in which a value can fail.
        same = "{0} = IF(CAST({0} AS BINARY) = CAST(VALUES({0}) AS BINARY), {0}, (SELECT 1 UNION SELECT 2))"
        texts = [name for name in key if re.search("char|text", table.columns[name].native)]
        changes = listed(
            compose(same if name in texts else "{0} = VALUES({0})", name_of(name)) for name in names
        )
        try:
            ending = compose("ON DUPLICATE KEY UPDATE {}", changes)
            self._insert(name_of(table.schema, table.name), names, rows, ending)
        except pymysql.MySQLError as error:
            if error.args[0] != ER.SUBQUERY_NO_1_ROW:
                raise
            raise UserError(
                f"{table} takes two different keys for the same, such as “a” and “A”, so one row would "
                f"overwrite another. Spell {', '.join(texts)} alike, or give it a binary collation there."
            ) from None

    def _insert(
        self, table: Sql, names: Sequence[str], rows: Iterable[pa.Table], ending: Sql | None = None
    ) -> None:
        columns = listed(map(name_of, names))
        for part in rows:
            for batch in part.to_batches(max(1, len(part) * STATEMENT_BYTES // max(part.nbytes, 1))):
                self.budget.check()
                places = listed([Sql("%s")] * len(batch))
                self._ask(
                    compose("INSERT INTO {} ({}) VALUES {} {}", table, columns, places, ending or Sql("")),
                    list(zip(*(column.to_pylist() for column in batch.columns), strict=True)),
                )
                # Even a strict server only notes that it has rounded or cut a value.
                for _, code, message in self._ask("SHOW WARNINGS"):
                    if code in ("1264", "1265", "1292", "1366"):
                        raise UserError(f"A value would be changed on its way: {message}.")

    def commit(self) -> None:
        self._ask("COMMIT")
        if self._rename:
            self._ask(self._rename)
            self._rename = None
