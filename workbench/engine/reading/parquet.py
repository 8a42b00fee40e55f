"""Parquet. Its columns keep their types, unless another is asked for: then they are read from their text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from workbench.engine.errors import UserError
from workbench.engine.reading.headers import read_headers, renaming_notes
from workbench.engine.reading.source import Reading, Source
from workbench.engine.reading.typed import TypedColumn

_BATCH_BYTES = 2**25
_WORST_BATCH_BYTES = 2**28
_BATCH_CELLS = 2**21


def read_parquet(source: Source) -> Reading:
    with _open(source) as file:
        schema, total = file.schema_arrow, file.metadata.num_rows
        source.limits.check_columns(len(schema))
        source.limits.check_unpacked(_encoded_size(file))
    if not len(schema):
        raise UserError("The file has no columns.")
    headers = read_headers(schema.names, source)
    columns = [TypedColumn(header, type, source) for header, type in zip(headers, schema.types, strict=True)]
    rows = unpacked = 0
    for batch in _batches(source):
        source.limits.check_unpacked(unpacked := unpacked + batch.nbytes)
        for column, values in zip(columns, batch.columns, strict=True):
            column.check(values, np.arange(rows + 1, rows + 1 + len(batch)))
        rows += len(batch)
        source.advance(rows / max(total, rows, 1))
    fields = tuple(column.settle() for column in columns)
    notes = renaming_notes(headers) + [note for column in columns for note in column.notes()]
    converted = any(column.converts_times for column in columns)
    return Reading(fields, rows, partial(_tables, source, columns), notes, converted)


def _tables(source: Source, columns: Sequence[TypedColumn]) -> Iterator[pa.Table]:
    for batch in _batches(source):
        source.budget.check()
        yield pa.table({c.header.name: c.convert(v) for c, v in zip(columns, batch.columns, strict=True)})


def _batches(source: Source) -> Iterator[pa.RecordBatch]:
    with _open(source) as file:
        by_size = _BATCH_BYTES * file.metadata.num_rows // max(_encoded_size(file), 1)
        by_repeats = _WORST_BATCH_BYTES // max(_longest_repeated(source, file.metadata), 1)
        rows = min(by_size, by_repeats, _BATCH_CELLS // len(file.schema_arrow), 2**17)
        yield from file.iter_batches(max(1, rows))


def _longest_repeated(source: Source, metadata: pq.FileMetaData) -> int:
    """The most bytes that a row can take from dictionaries, which hold each value only once."""
    names = [each.path for each in metadata.schema if each.physical_type == "BYTE_ARRAY"]
    longest = 0
    with pq.ParquetFile(
        source.path, metadata=metadata, read_dictionary=names, buffer_size=2**16, pre_buffer=False
    ) as file:
        for at in range(metadata.num_row_groups):
            source.budget.check()
            chunks = map(metadata.row_group(at).column, range(metadata.num_columns))
            coded = [
                each.path_in_schema
                for each in chunks
                if each.has_dictionary_page and each.physical_type == "BYTE_ARRAY"
            ]
            # The first row comes with the whole dictionary.
            for first in islice(file.iter_batches(1, [at], coded), bool(coded)):
                words = (each.dictionary for each in first.columns if pa.types.is_dictionary(each.type))
                longest = max(longest, sum(pc.max(pc.binary_length(each)).as_py() or 0 for each in words))
    return longest


def _encoded_size(file: pq.ParquetFile) -> int:
    return sum(file.metadata.row_group(at).total_byte_size for at in range(file.num_row_groups))


@contextmanager
def _open(source: Source) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(
            source.path,
            pre_buffer=False,
            buffer_size=2**16,
            page_checksum_verification=True,
            # As nanoseconds, Spark's times after the year 2262 would wrap around.
            coerce_int96_timestamp_unit="us",
        ) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError("The Parquet file is cut off or damaged. Get a whole copy and load that.") from error
