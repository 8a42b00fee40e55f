"""The last id that each table gave out. None may come twice: cursors and the bin hold ids of deleted rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import connection

_SEQUENCES = """
    SELECT owner.relname, sequence.oid::regclass::text FROM pg_depend
    JOIN pg_class sequence ON sequence.oid = objid AND sequence.relkind = 'S'
    JOIN pg_class owner ON owner.oid = refobjid AND pg_table_is_visible(owner.oid)
    WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass
"""


def read() -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"SELECT t, pg_sequence_last_value(s::regclass) FROM ({_SEQUENCES}) found (t, s)")
        elif connection.introspection.table_names(cursor):
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        else:
            return {}
        return {table: last for table, last in cursor.fetchall() if last}


def advance(counters: Mapping[str, int]) -> None:
    """To these at least."""
    now, tables = read(), set(connection.introspection.table_names())
    behind = {table: last for table, last in counters.items() if table in tables and last > now.get(table, 0)}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(_SEQUENCES)
            for table, sequence in cursor.fetchall():
                if table in behind:
                    cursor.execute("SELECT setval(%s, %s)", [sequence, behind[table]])
        else:
            for table, last in behind.items():
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])


@contextmanager
def kept() -> Iterator[None]:
    """To alter a table, SQLite makes a new one, which counts on from its greatest id."""
    before = read()
    yield
    advance(before)
