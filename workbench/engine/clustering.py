"""Brings rows with equal partition values together, and cuts rows into row groups between such values."""

import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.budget import Budget
from workbench.engine.disk import scratch_folder
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile

GROUP_ROWS = 2**18
GROUP_BYTES = 2**26
# Small partitions share a row group of this many rows: smaller ones would slow every full scan.
PARTITION_GROUP_ROWS = 2**15
SORT_MEMORY = 2**30


@dataclass(frozen=True)
class RowGroup:
    table: pa.Table
    ends_partition: bool = False


def row_groups(tables: Iterable[pa.Table], keys: Sequence[str]) -> Iterator[RowGroup]:
    held: list[pa.Table] = []
    rows = size = 0
    for table in tables:
        held.append(table)
        rows, size = rows + len(table), size + table.nbytes
        while rows > GROUP_ROWS or (size > GROUP_BYTES and rows > 1):
            rest = pa.concat_tables(held)
            group = _first_group(rest, keys)
            yield group
            held = [rest.slice(len(group.table))]
            rows, size = len(held[0]), held[0].nbytes
    while rows:
        rest = pa.concat_tables(held)
        group = _first_group(rest, keys)
        yield group
        held, rows = [rest.slice(len(group.table))], rows - len(group.table)


def _first_group(table: pa.Table, keys: Sequence[str]) -> RowGroup:
    most = max(1, min(GROUP_ROWS, len(table), len(table) * GROUP_BYTES // max(table.nbytes, 1)))
    least = min(PARTITION_GROUP_ROWS, most)
    ends = []
    for key in keys:
        column = table[key].slice(least - 1, most - least + 2)
        other = pc.not_equal(column, column[0]).fill_null(True) if column[0].is_valid else column.is_valid()
        if (at := pc.index(other, True).as_py()) > 0:
            ends.append(least - 1 + at)
    return RowGroup(table.slice(0, min(ends, default=most)), bool(ends))


class OrderWatch:
    """Passes tables on, and notes whether their rows were sorted by the keys, with NULL last."""

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = list(keys)
        self.in_order = True

    def over(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        last: list[pa.Table] = []
        for table in tables:
            if self.keys and self.in_order:
                keys = pa.concat_tables([*last, table.select(self.keys)])
                self.in_order, last = _is_sorted(keys), [keys.slice(len(keys) - 1)]
            yield table


def _is_sorted(keys: pa.Table) -> bool:
    descends = pa.scalar(False)
    for column in reversed(keys.columns):
        before, after = column[:-1], column[1:]
        greater = pc.coalesce(pc.greater(before, after), after.is_valid())
        same = pc.coalesce(pc.equal(before, after), pc.and_(before.is_null(), after.is_null()))
        descends = pc.or_(greater, pc.and_(same, descends))
    return not pc.any(descends).as_py()


def sort_files(files: Sequence[DataFile], keys: Sequence[str], budget: Budget) -> Generator[pa.Table]:
    """The files' rows, stably sorted. DuckDB spills to disk what does not fit in memory."""
    with scratch_folder(budget) as folder:
        config: dict[str, str | bool | int | float | list[str]] = {
            "temp_directory": str(folder),
            "memory_limit": f"{budget.memory or SORT_MEMORY}B",
            "autoinstall_known_extensions": False,
        }
        order = ", ".join(f"{key} NULLS LAST" for key in keys)
        try:
            with duckdb.connect(config=config) as connection, _interrupted(connection, budget):
                paths = duckdb.ConstantExpression([file.path for file in files])
                result = connection.sql(
                    f"SELECT * FROM read_parquet({paths}, hive_partitioning = false) "
                    f"ORDER BY {order}, file_index, file_row_number"
                )
                for batch in result.to_arrow_reader(PARTITION_GROUP_ROWS):
                    yield pa.table(batch)
        except (duckdb.InterruptException, duckdb.IOException, duckdb.OutOfMemoryException, OSError) as error:
            budget.check()
            cause = str(error).partition("\n")[0]
            raise UserError(f"The rows could not be sorted by their partition fields. {cause}") from error


@contextmanager
def _interrupted(connection: duckdb.DuckDBPyConnection, budget: Budget) -> Iterator[None]:
    """A sort gives no batch until it is nearly done, so the budget is watched from another thread."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            try:
                budget.check()
            except UserError:
                connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
