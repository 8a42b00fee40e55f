"""Reads a scan's files by row group, leaving out those that their statistics rule out."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from workbench.engine.arrow import arrow_type
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import And, Expression
from workbench.engine.extents import Extent, may_hold, undecided
from workbench.engine.failures import UnreadableFile
from workbench.engine.frames.batches import Task, Tasks, frame_of
from workbench.engine.frames.evaluation import keep
from workbench.engine.plan import Scan
from workbench.engine.trees import columns_in


def scan(plan: Scan, predicate: Expression, calculator: Calculator) -> Tasks:
    tested = columns_in(predicate)
    for file in plan.files:
        with _opened(file.path) as parquet:
            metadata, names = parquet.metadata, parquet.schema.names
        if not {name for _, name in plan.reads} <= set(names):
            raise UnreadableFile(file.path)
        positions = {column: names.index(name) for column, name in plan.reads if column in tested}
        for group in range(metadata.num_row_groups):
            extents = {column: _extent(metadata.row_group(group), at) for column, at in positions.items()}
            if may_hold(predicate, extents):
                read = partial(_read, plan, file.path, metadata, group)
                yield partial(_passing, read, undecided(predicate, extents), calculator)


@contextmanager
def _opened(path: str, metadata: pq.FileMetaData | None = None) -> Iterator[pq.ParquetFile]:
    try:
        with pyarrow.fs.LocalFileSystem().open_input_file(path) as source:
            yield pq.ParquetFile(source, metadata=metadata, pre_buffer=False)
    except (OSError, pa.ArrowInvalid) as error:
        raise UnreadableFile(path) from error


def _extent(group: pq.RowGroupMetaData, position: int) -> Extent:
    statistics = group.column(position).statistics
    if statistics is None or not statistics.has_null_count:
        return Extent()
    low, high = (statistics.min, statistics.max) if statistics.has_min_max else (None, None)
    return Extent(low, high, values=statistics.null_count < group.num_rows, nulls=statistics.null_count > 0)


def _read(plan: Scan, path: str, metadata: pq.FileMetaData, group: int) -> pd.DataFrame:
    with _opened(path, metadata) as parquet:
        table = parquet.read_row_group(group, sorted({name for _, name in plan.reads}), use_threads=False)
    arrays = {column.id: table[name].cast(arrow_type(column.type)) for column, name in plan.reads}
    return frame_of(arrays, metadata.row_group(group).num_rows)


def _passing(read: Task, tests: tuple[Expression, ...], calculator: Calculator) -> pd.DataFrame:
    return keep(And(tests), calculator, read()) if tests else read()
