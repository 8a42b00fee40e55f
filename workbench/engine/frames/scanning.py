"""Reads a scan's files by row group, leaving out those that their statistics rule out."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from workbench.engine.arrow import arrow_type
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import And, Column, Compare, Expression, In, Match, Not
from workbench.engine.extents import Extent, may_hold, undecided
from workbench.engine.failures import UnreadableFile
from workbench.engine.frames.batches import Task, Tasks, frame_of
from workbench.engine.frames.evaluation import keep
from workbench.engine.plan import Scan
from workbench.engine.trees import columns_in, conjuncts
from workbench.engine.types import TEXT

# Text that takes fewer bytes than this for a row is stored as codes, and is quicker to read as such.
_CODED_BYTES = 2


def scan(plan: Scan, predicate: Expression, wanted: Collection[Column], calculator: Calculator) -> Tasks:
    tested = columns_in(predicate)
    codable = _only_compared(predicate).difference(wanted)
    for file in plan.files:
        with _opened(file.path) as parquet:
            metadata, names = parquet.metadata, parquet.schema.names
        if not {name for _, name in plan.reads} <= set(names):
            raise UnreadableFile(file.path)
        positions = {column: names.index(name) for column, name in plan.reads if column in tested}
        for group in range(metadata.num_row_groups):
            chunks = metadata.row_group(group)
            extents = {column: _extent(chunks, at) for column, at in positions.items()}
            if may_hold(predicate, extents):
                coded = {each for each in codable if _has_few_words(chunks, positions[each])}
                read = partial(_read, plan, file.path, metadata, group, coded)
                yield partial(_passing, read, undecided(predicate, extents), wanted, calculator)


def _only_compared(predicate: Expression) -> set[Column]:
    """The text columns whose tests can be answered once for each distinct value."""
    compared, others = set(), set()
    for test in conjuncts(predicate):
        plain = test.operand if isinstance(test, Not) else test
        if isinstance(plain, Compare | In | Match) and isinstance(plain.operand, Column):
            compared.add(plain.operand)
        else:
            others |= columns_in(test)
    return {column for column in compared - others if column.type == TEXT}


def _has_few_words(group: pq.RowGroupMetaData, position: int) -> bool:
    chunk = group.column(position)
    return chunk.has_dictionary_page and chunk.total_uncompressed_size < _CODED_BYTES * group.num_rows


@contextmanager
def _opened(
    path: str, metadata: pq.FileMetaData | None = None, coded: Sequence[str] = ()
) -> Iterator[pq.ParquetFile]:
    try:
        with pyarrow.fs.LocalFileSystem().open_input_file(path) as source:
            yield pq.ParquetFile(source, metadata=metadata, read_dictionary=coded, pre_buffer=False)
    except (OSError, pa.ArrowInvalid) as error:
        raise UnreadableFile(path) from error


def _extent(group: pq.RowGroupMetaData, position: int) -> Extent:
    statistics = group.column(position).statistics
    if statistics is None or not statistics.has_null_count:
        return Extent()
    low, high = (statistics.min, statistics.max) if statistics.has_min_max else (None, None)
    return Extent(low, high, values=statistics.null_count < group.num_rows, nulls=statistics.null_count > 0)


def _read(plan: Scan, path: str, metadata: pq.FileMetaData, group: int, coded: set[Column]) -> pd.DataFrame:
    with _opened(path, metadata, [name for column, name in plan.reads if column in coded]) as parquet:
        table = parquet.read_row_group(group, sorted({name for _, name in plan.reads}), use_threads=False)
    arrays = {
        column.id: table[name] if column in coded else table[name].cast(arrow_type(column.type))
        for column, name in plan.reads
    }
    return frame_of(arrays, metadata.row_group(group).num_rows)


def _passing(
    read: Task, tests: tuple[Expression, ...], wanted: Collection[Column], calculator: Calculator
) -> pd.DataFrame:
    return keep(And(tests), wanted, calculator, read()) if tests else read()
