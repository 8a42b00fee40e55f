"""Parquet with the users' field names."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from workbench.engine.arrow import arrow_type
from workbench.engine.rowgroups import row_groups
from workbench.engine.types import Field


def write_parquet(fields: Sequence[Field], tables: Iterable[pa.Table], out: BinaryIO) -> None:
    schema = pa.schema([(field.name, arrow_type(field.type)) for field in fields])
    named = (table.rename_columns(schema.names).cast(schema) for table in tables)
    with pq.ParquetWriter(_Unclosed(out), schema) as writer:
        for group in row_groups(named, keys=()):
            writer.write_table(group.table)


class _Unclosed:
    """What Arrow needs of a file that it writes straight through."""

    closed = False

    def __init__(self, out: BinaryIO) -> None:
        self.write = out.write
