"""Asks DuckDB about SQL without running it, on a connection that has no data and can reach none."""

import json
import os
from functools import cache
from typing import Any

import duckdb
from sqlglot import ErrorLevel, exp
from sqlglot.errors import UnsupportedError

from workbench.engine.budget import Budget
from workbench.engine.duck.connection import sealed
from workbench.engine.words import gettext

# Binding works out constant arguments, which may be of any size.
_MEMORY = 256 << 20


class Unbound(Exception):
    """DuckDB does not accept the query. The text is the first line of what it said."""


@cache
def _database(process: int) -> duckdb.DuckDBPyConnection:
    """One for each process, since a connection does not survive a fork."""
    return sealed(Budget(memory=_MEMORY))


def ask(sql: str) -> list[tuple[Any, ...]]:
    with _database(os.getpid()).cursor() as cursor:
        return cursor.execute(sql).fetchall()


def syntax_fault(text: str) -> int | None:
    """The offset at which DuckDB's own parser, which is stricter than SQLGlot's, gives up.

    Raises `Unbound` if it can read the words but objects to them.
    """
    with _database(os.getpid()).cursor() as cursor:
        try:
            cursor.extract_statements(text)
        except duckdb.Error as error:
            if "syntax error" not in str(error):
                raise Unbound(str(error).partition("\n")[0]) from None
            [(answer,)] = cursor.execute("SELECT json_serialize_sql(?)", [text]).fetchall()
            return len(text.encode()[: int(json.loads(answer).get("position", 0))].decode(errors="ignore"))
    return None


def sql_of(tree: exp.Expr, copy: bool = True) -> str:
    """Printing may change the tree, so only one that is thrown away needs no `copy`."""
    try:
        return tree.sql("duckdb", copy=copy, unsupported_level=ErrorLevel.RAISE)
    except UnsupportedError as error:
        raise Unbound(str(error)) from None


def describe(sql: str) -> list[tuple[str, str]]:
    """The names and DuckDB's types of the columns of one SELECT."""
    with _database(os.getpid()).cursor() as cursor:
        try:
            statements = cursor.extract_statements(sql)
            # Any other kind of statement would be run at once.
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise Unbound(gettext("This is not one SELECT."))
            result = cursor.sql(statements[0])
            return list(zip(result.columns, map(str, result.types), strict=True))
        except duckdb.Error as error:
            raise Unbound(str(error).partition("\n")[0]) from None
