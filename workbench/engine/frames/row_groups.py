"""The row groups of a stored file: what their statistics say, and their columns."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from workbench.engine.arrow import arrow_type
from workbench.engine.expressions import Column
from workbench.engine.extents import Extent, Extents
from workbench.engine.failures import UnreadableFile
from workbench.engine.frames.batches import frame_of
from workbench.engine.plan import Scan

# Text that takes fewer bytes than this for a row is stored as codes, and is quicker to read as such.
_CODED_BYTES = 2


@dataclass(frozen=True)
class RowGroup:
    path: str
    metadata: pq.FileMetaData
    number: int
    chunks: dict[Column, pq.ColumnChunkMetaData]
    """Of each column of the scan."""
    extents: Extents

    @property
    def rows(self) -> int:
        return self.metadata.row_group(self.number).num_rows

    def has_few_words(self, column: Column) -> bool:
        chunk = self.chunks[column]
        return chunk.has_dictionary_page and chunk.total_uncompressed_size < _CODED_BYTES * self.rows

    def read(self, columns: Collection[Column], coded: Collection[Column] = ()) -> pd.DataFrame:
        """Those that are `coded` come as dictionary arrays."""
        names = {column: self.chunks[column].path_in_schema for column in columns}
        with _opened(self.path, self.metadata, [names[column] for column in coded]) as parquet:
            table = parquet.read_row_group(self.number, sorted(set(names.values())), use_threads=False)
        arrays = {
            column.id: table[name] if column in coded else table[name].cast(arrow_type(column.type))
            for column, name in names.items()
        }
        return frame_of(arrays, self.rows)

    def stored_chunks(self) -> Iterator[bytes]:
        """Each column as it is in the file, after the name of its compression."""
        with _source(self.path) as source:
            for chunk in self.chunks.values():
                start = chunk.dictionary_page_offset if chunk.has_dictionary_page else chunk.data_page_offset
                yield f"{chunk.physical_type} {chunk.compression}".encode()
                yield source.read_at(chunk.total_compressed_size, start)


def row_groups(plan: Scan, path: str, tested: Collection[Column]) -> Iterator[RowGroup]:
    """With the extents of the `tested` columns."""
    with _opened(path) as parquet:
        metadata, names = parquet.metadata, parquet.schema.names
    if not {name for _, name in plan.reads} <= set(names):
        raise UnreadableFile(path)
    positions = {column: names.index(name) for column, name in plan.reads}
    for number in range(metadata.num_row_groups):
        group = metadata.row_group(number)
        chunks = {column: group.column(at) for column, at in positions.items()}
        extents = {column: _extent(chunks[column], group.num_rows) for column in tested}
        yield RowGroup(path, metadata, number, chunks, extents)


@contextmanager
def _source(path: str) -> Iterator[pa.NativeFile]:
    try:
        with pyarrow.fs.LocalFileSystem().open_input_file(path) as source:
            yield source
    except (OSError, pa.ArrowInvalid) as error:
        raise UnreadableFile(path) from error


@contextmanager
def _opened(
    path: str, metadata: pq.FileMetaData | None = None, coded: Sequence[str] = ()
) -> Iterator[pq.ParquetFile]:
    with _source(path) as source:
        yield pq.ParquetFile(source, metadata=metadata, read_dictionary=coded, pre_buffer=False)


def _extent(chunk: pq.ColumnChunkMetaData, rows: int) -> Extent:
    statistics = chunk.statistics
    if statistics is None or not statistics.has_null_count:
        return Extent()
    low, high = (statistics.min, statistics.max) if statistics.has_min_max else (None, None)
    return Extent(low, high, values=statistics.null_count < rows, nulls=statistics.null_count > 0)
