"""Judges a column's distinct values and their width from a few parts of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from workbench.engine.plan import DataFile

_PARTS = 4
_PART_ROWS = 1 << 15


@dataclass(frozen=True)
class Sample:
    distinct: float = math.inf
    width: float | None = None


def sample_files(files: Sequence[DataFile], name: str) -> Sample:
    parts, rows = [], sum(file.rows for file in files)
    try:
        for start in _starts(rows):
            for file in files:
                if start < file.rows:
                    parts.append(_part_of(file, name, start))
                    break
                start -= file.rows
    except (OSError, KeyError, pa.ArrowException):
        return Sample()  # The executor says what is wrong with the file.
    return _judged(parts, rows)


def sample_column(column: pa.ChunkedArray) -> Sample:
    parts = [column.slice(start, _PART_ROWS).combine_chunks() for start in _starts(len(column))]
    return _judged(parts, len(column))


def _starts(rows: int) -> range:
    return range(0, rows, max(math.ceil(rows / _PARTS), _PART_ROWS))


def _part_of(file: DataFile, name: str, start: int) -> pa.Array:
    with pq.ParquetFile(file.path) as parquet:
        for group in range(parquet.num_row_groups):
            if start < (rows := parquet.metadata.row_group(group).num_rows):
                break
            start -= rows
        column = parquet.read_row_group(group, [name], use_threads=False)[name]
    return column.slice(start, _PART_ROWS).combine_chunks()


def _judged(parts: Sequence[pa.Array], rows: int) -> Sample:
    """By capture and recapture: the more values two distant parts share, the fewer there are in all."""
    if not (sampled := sum(map(len, parts))):
        return Sample()
    first, second = (pc.unique(pa.chunked_array(parts[at::2], parts[0].type)) for at in (0, 1))
    shared = pc.is_in(first, second).true_count
    # Rows that are sorted by the column share none, and then it is their repeats that tell.
    most = (len(first) + len(second) - shared) * rows / sampled
    distinct = min(len(first) * len(second) / shared, most) if shared else most
    return Sample(distinct, sum(part.nbytes for part in parts) / sampled)
