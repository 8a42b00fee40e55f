"""Brings rows with equal partition values together."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.budget import Budget
from workbench.engine.duck.connection import confined
from workbench.engine.duck.query import as_pattern
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile

SORT_MEMORY = 2**30
_BATCH_ROWS = 2**15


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
    paths = [file.path for file in files]
    patterns = duckdb.ConstantExpression([as_pattern(path) for path in paths])
    order = ", ".join(f"{key} NULLS LAST" for key in keys)
    query = (
        f"SELECT * FROM read_parquet({patterns}, hive_partitioning = false) "
        f"ORDER BY {order}, file_index, file_row_number"
    )
    try:
        with confined(paths, replace(budget, memory=budget.memory or SORT_MEMORY)) as connection:
            for batch in connection.sql(query).to_arrow_reader(_BATCH_ROWS):
                yield pa.table(batch)
    except (duckdb.InterruptException, duckdb.IOException, duckdb.OutOfMemoryException, OSError) as error:
        budget.check()
        cause = str(error).partition("\n")[0]
        raise UserError(f"The rows could not be sorted by their partition fields. {cause}") from error
