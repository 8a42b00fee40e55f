"""Asks DuckDB about SQL without running it, on a connection that has no data and can reach none."""

import json
import os
from functools import cache
from typing import Any

import duckdb
from sqlglot import ErrorLevel, exp
from sqlglot.errors import UnsupportedError

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    # Binding works out constant arguments, which may be of any size.
    "memory_limit": "256MiB",
    "threads": 1,
}


class Unbound(Exception):
    """DuckDB does not accept the query. The text is the first line of what it said."""


@cache
def _database(process: int) -> duckdb.DuckDBPyConnection:
    """One for each process, since a connection does not survive a fork."""
    connection = duckdb.connect(config=_SETTINGS)
    connection.execute("SET enable_external_access = false")
    connection.execute("SET lock_configuration = true")
    return connection


def ask(sql: str, *values: str) -> list[tuple[Any, ...]]:
    with _database(os.getpid()).cursor() as cursor:
        return cursor.execute(sql, values).fetchall()


def syntax_fault(text: str) -> int | None:
    """The offset at which DuckDB's own parser, which is stricter than SQLGlot's, gives up."""
    with _database(os.getpid()).cursor() as cursor:
        try:
            cursor.extract_statements(text)
        except duckdb.Error:
            [(answer,)] = cursor.execute("SELECT json_serialize_sql(?)", [text]).fetchall()
            return len(text.encode()[: int(json.loads(answer).get("position", 0))].decode(errors="ignore"))
    return None


def sql_of(tree: exp.Expr) -> str:
    try:
        return tree.sql("duckdb", unsupported_level=ErrorLevel.RAISE)
    except UnsupportedError as error:
        raise Unbound(str(error)) from None


def describe(sql: str) -> list[tuple[str, str]]:
    """The names and DuckDB's types of the columns of one SELECT."""
    with _database(os.getpid()).cursor() as cursor:
        try:
            statements = cursor.extract_statements(sql)
            # Any other kind of statement would be run at once.
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise Unbound("This is not one SELECT.")
            result = cursor.sql(statements[0])
            return list(zip(result.columns, map(str, result.types), strict=True))
        except duckdb.Error as error:
            raise Unbound(str(error).partition("\n")[0]) from None
