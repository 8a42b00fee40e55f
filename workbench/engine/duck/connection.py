"""A DuckDB of its own for each query, confined to its files and its budget."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import duckdb
import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.duck.query import as_pattern
from workbench.engine.errors import Stopped

SHUFFLING = ("in_clause",)
"""DuckDB turns a long IN list into a join, which is much faster but shuffles the rows."""
JOIN_PLANNING = ("join_order", "build_side_probe_side")
"""DuckDB takes a stream for one row, and so would rather hold it in memory than any table."""

_WATCH_SECONDS = 0.02
_THREAD_BYTES = 2**28
"""What each thread of a sort or a join may have to keep, however much is spilled."""


@contextmanager
def confined(
    paths: list[str], budget: Budget, without: Sequence[str] = ()
) -> Iterator[duckdb.DuckDBPyConnection]:
    """The files are exposed whole, so a connection that has any must run no SQL that a user wrote.

    `without` names optimisers to turn off.
    """
    if budget.scratch:
        budget.scratch.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="duckdb-", dir=budget.scratch) as folder,
        closing(duckdb.connect(config=_settings(folder, budget))) as connection,
    ):
        if paths:
            connection.execute("SET allowed_paths = ?", [sorted({*paths, *map(as_pattern, paths)})])
        if without:
            connection.execute("SET disabled_optimizers = ?", [",".join(without)])
        _lock(connection)
        with _watched(connection, budget):
            yield connection


def sealed(budget: Budget) -> duckdb.DuckDBPyConnection:
    """For row-wise work: it has no folder at all, and each cursor works on its caller's thread."""
    connection = duckdb.connect(config=_settings("", budget) | {"threads": 1})
    _lock(connection)
    return connection


def _lock(connection: duckdb.DuckDBPyConnection) -> None:
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET enable_external_access = false")
    connection.execute("SET lock_configuration = true")


def _settings(folder: str, budget: Budget) -> dict[str, str | bool | int | float | list[str]]:
    return {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": folder,
        "arrow_large_buffer_size": True,
        # No later query could use the cache.
        "enable_external_file_cache": False,
        **({"memory_limit": f"{budget.memory}B"} if budget.memory else {}),
        **_threads(budget),
    }


def _threads(budget: Budget) -> dict[str, int]:
    """A run that is short of memory had better be slow than fail."""
    most = max(budget.memory // _THREAD_BYTES, 1) if budget.meter and budget.memory else None
    return {"threads": most} if most and most < pa.cpu_count() else {}


@contextmanager
def _watched(connection: duckdb.DuckDBPyConnection, budget: Budget) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        # An interrupt that comes before the query has begun is lost, so it is repeated.
        while not done.wait(_WATCH_SECONDS):
            try:
                budget.check()
            except Stopped:
                connection.interrupt()

    watcher = threading.Thread(target=watch, name="duckdb-watcher", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
