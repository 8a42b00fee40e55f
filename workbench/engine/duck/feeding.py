"""Lets a query read, as tables, rows that are computed outside it."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.plan import Feed


@contextmanager
def fed(connection: duckdb.DuckDBPyConnection, feeds: Mapping[str, Feed]) -> Iterator[None]:
    """A feed's failure is raised as it is, and not as DuckDB retells it."""
    inlets = {name: _Inlet(feed) for name, feed in feeds.items()}
    try:
        for name, inlet in inlets.items():
            connection.register(name, inlet)
        yield
    except (duckdb.Error, OSError, pa.ArrowException):
        if failure := next((inlet.failure for inlet in inlets.values() if inlet.failure), None):
            raise failure from None
        raise
    finally:
        for inlet in inlets.values():
            inlet.close()


class _Inlet:
    """Gives a new stream for each scan. DuckDB reads them on its own threads, even after it has answered."""

    def __init__(self, feed: Feed) -> None:
        self.failure: Exception | None = None
        self._feed, self._schema = feed, result_schema(feed.columns)
        self._opened: list[Tables] = []
        self._reading = threading.Lock()
        self._closed = False

    def __arrow_c_schema__(self) -> object:
        return self._schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._opened.append(tables := self._feed.open())
        return pa.RecordBatchReader.from_batches(self._schema, self._batches(tables)).__arrow_c_stream__()

    def close(self) -> None:
        self._closed = True
        with self._reading:
            for tables in self._opened:
                tables.close()

    def _batches(self, tables: Tables) -> Iterator[pa.RecordBatch]:
        while (table := self._next(tables)) is not None:
            yield from table.rename_columns(self._schema.names).to_batches()

    def _next(self, tables: Tables) -> pa.Table | None:
        with self._reading:
            try:
                return None if self._closed else next(tables, None)
            except Exception as error:
                self.failure = error
                raise
