"""Cuts rows into Parquet row groups, between partition values where it can."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

GROUP_ROWS = 2**18
GROUP_BYTES = 2**26
# Small partitions share a row group of this many rows: smaller ones would slow every full scan.
PARTITION_GROUP_ROWS = 2**15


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
