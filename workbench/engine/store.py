"""Writes rows as immutable Parquet files, and removes them."""

import math
import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow.fs import LocalFileSystem

from workbench.engine.arrow import stored_schema
from workbench.engine.budget import Budget
from workbench.engine.clustering import OrderWatch, sort_files
from workbench.engine.disk import Syncer, disk_errors, sync
from workbench.engine.errors import UserError
from workbench.engine.plan import Bounds, DataFile, stored_name
from workbench.engine.rowgroups import RowGroup, row_groups
from workbench.engine.types import Field
from workbench.engine.values import Value, value_text

FILE_ROWS = 2**22
# The first files are smaller, so that even a few rows are written side by side.
FIRST_FILE_ROWS = 2**18
# In memory. That many are held for each file that is being written, and for the next.
FILE_BYTES = 2**26
# A file ends with a partition value once it has this many rows, so small partitions share files.
PARTITION_FILE_ROWS = 2**18
BOUND_LENGTH = 100
_MOST_WRITERS = 4
_SAMPLE_ROWS = 2**16


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._filesystem = LocalFileSystem()

    def write(
        self,
        fields: Sequence[Field],
        tables: Iterable[pa.Table],
        partition_by: Sequence[str] = (),
        budget: Budget | None = None,
    ) -> list[DataFile]:
        """Durable files that hold the rows in order, or stably sorted by `partition_by`. All or nothing."""
        budget = budget or Budget()
        schema, keys = stored_schema(fields), _stored_names(fields, partition_by)
        made: list[str] = []
        kept: list[DataFile] = []
        try:
            with disk_errors("The data could not be stored"):
                self._filesystem.create_dir(str(self.root))
                if budget.cluster:
                    kept = self._adopted(tables, [schema.names.index(key) for key in keys], budget, made)
                    return kept
                # Rows that come in order are then written only once; the others are sorted from these files.
                watch = OrderWatch(keys)
                files = self._write_files(
                    row_groups(watch.over(_conform(tables, schema, budget)), keys), made
                )
                if not watch.in_order:
                    with closing(sort_files(files, keys, budget)) as ordered:
                        files = self._write_files(row_groups(_conform(ordered, schema, budget), keys), made)
                sync(self.root)
                kept = files
        finally:
            for path in set(made) - {file.path for file in kept}:
                with suppress(OSError):
                    self._filesystem.delete_file(path)
        return kept

    def remove(self, files: Iterable[DataFile]) -> None:
        for file in files:
            with suppress(FileNotFoundError):
                self._filesystem.delete_file(file.path)

    def _adopted(self, rows: object, keys: list[int], budget: Budget, made: list[str]) -> list[DataFile]:
        """The cluster writes the files, and here they are only moved."""
        assert budget.cluster
        files = []
        for file in budget.cluster.with_checksums(budget.cluster.own(rows).written(keys)):
            made.append(path := str(self.root / f"{uuid.uuid4().hex}.parquet"))
            self._filesystem.move(file.path, path)
            sync(path)
            files.append(replace(file, path=path))
        sync(str(self.root))
        return files

    def _write_files(self, groups: Iterator[RowGroup], made: list[str]) -> list[DataFile]:
        writers, writes = min(pa.cpu_count(), _MOST_WRITERS), list[Future[DataFile]]()
        syncer, packed = Syncer(), None
        with ThreadPoolExecutor(writers, thread_name_prefix="parquet-writer") as pool:
            for tables in _by_file(groups):
                if len(writes) > writers:
                    writes[-writers - 1].result()
                if packed is None:
                    packed = [name for name in tables[0].column_names if _packs_well(tables[0][name])]
                made.append(path := str(self.root / f"{uuid.uuid4().hex}.parquet"))
                writes.append(pool.submit(self._write_file, path, tables, packed, syncer))
        files = [write.result() for write in writes]
        syncer.finish()
        return files

    def _write_file(self, path: str, tables: list[pa.Table], packed: list[str], syncer: Syncer) -> DataFile:
        rows, footers = pa.concat_tables(tables), list[pq.FileMetaData]()
        with (
            self._filesystem.open_output_stream(path) as sink,
            _writer(sink, rows.schema, packed, footers) as writer,
        ):
            for table in tables:
                writer.write_table(table, row_group_size=len(table))
        syncer.start(path)
        bounds = {stored_name(at): _bounds(column, footers[0], at) for at, column in enumerate(rows.columns)}
        return DataFile(path, len(rows), self._filesystem.get_file_info(path).size, bounds)


def _by_file(groups: Iterable[RowGroup]) -> Iterator[list[pa.Table]]:
    tables: list[pa.Table] = []
    before = rows = size = 0
    for group in groups:
        tables.append(group.table)
        rows, size = rows + len(group.table), size + group.table.nbytes
        most = min(FILE_ROWS, max(FIRST_FILE_ROWS, before // 4))
        if rows >= (PARTITION_FILE_ROWS if group.ends_partition else most) or size >= FILE_BYTES:
            yield tables
            tables, before, rows, size = [], before + rows, 0, 0
    if tables:
        yield tables


def _stored_names(fields: Sequence[Field], names: Sequence[str]) -> list[str]:
    stored = {field.name: stored_name(at) for at, field in enumerate(fields)}
    for name in names:
        if name not in stored:
            raise UserError(f"There is no field “{name}” to partition by.")
    return [stored[name] for name in dict.fromkeys(names)]


def _conform(tables: Iterable[pa.Table], schema: pa.Schema, budget: Budget) -> Iterator[pa.Table]:
    for table in tables:
        budget.check()
        if len(table):
            yield table.rename_columns(schema.names).cast(schema)


def _writer(
    sink: pa.NativeFile, schema: pa.Schema, packed: list[str], footers: list[pq.FileMetaData]
) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        sink,
        schema,
        compression="snappy",
        column_encoding=dict.fromkeys(packed, "DELTA_BINARY_PACKED"),
        use_dictionary=[name for name in schema.names if name not in packed],
        # A column with more distinct values than this holds gains little from a dictionary, and is slow.
        dictionary_pagesize_limit=2**18,
        store_decimal_as_integer=True,
        metadata_collector=footers,
    )


def _packs_well(column: pa.ChunkedArray) -> bool:
    """Packed differences are quicker than a dictionary both ways, and larger only for a few wide values."""
    if not pa.types.is_integer(column.type):
        return False
    sample = column[:_SAMPLE_ROWS]
    low, high = (end.as_py() or 0 for end in pc.min_max(sample[:1024]).values())
    if high - low < 2**16 or len(sample[:4096].unique()) == len(sample[:4096]):
        return True
    return 2 * len(sample.unique()) > len(sample)


def _bounds(column: pa.ChunkedArray, footer: pq.FileMetaData, position: int) -> Bounds:
    nulls = column.null_count
    if pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py():
        return Bounds(None, None, nulls)
    if pa.types.is_integer(column.type):
        # The writer has found each row group's already.
        found = (footer.row_group(at).column(position).statistics for at in range(footer.num_row_groups))
        column = pa.chunked_array([[each.min, each.max] for each in found], column.type)
    low, high = pc.min_max(column).values()
    return Bounds(_bound_text(low), _bound_text(high), nulls)


def _bound_text(scalar: pa.Scalar) -> str | None:
    try:
        value = scalar.as_py()
    except (OverflowError, ValueError):
        # Arrow has dates beyond Python's years 1 to 9999.
        return None
    return bound_text(value)


def bound_text(value: Value | None) -> str | None:
    if value is None or (isinstance(value, float) and math.isinf(value)):
        return None
    text = value_text(value)
    # Bounds are kept as JSON, in which PostgreSQL refuses NUL.
    return text if len(text) <= BOUND_LENGTH and "\0" not in text else None
