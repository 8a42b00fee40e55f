"""Finds rows by their primary key, and refuses rows that would break it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import collect, stream
from workbench.engine.expressions import Column
from workbench.engine.extents import Extent, file_extents
from workbench.engine.failures import quoted
from workbench.engine.frames.batches import BATCH_ROWS
from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbering import ABSENT, Codes, Numbering
from workbench.engine.plan import DataFile, Scan, stored_name
from workbench.engine.spelling import column_text
from workbench.engine.targets import Target
from workbench.engine.words import ngettext

Mask = NDArray[np.bool_]


class KeyIndex:
    """The keys of new rows, none of them NULL. Stored rows stream past it, and are never all in memory."""

    def __init__(self, target: Target, keys: pa.Table, budget: Budget) -> None:
        self.keys, self._budget = keys, budget
        self._reads = _reads(target)
        self._speller, self._numbering = Speller(), Numbering()

    def last_of_each(self) -> Mask:
        mask = np.zeros(len(self.keys), np.bool_)
        mask[self._last_rows[:-1]] = True
        return mask

    def may_match(self, file: DataFile) -> bool:
        extents = file_extents(file, self._reads)
        return len(self.keys) > 0 and all(
            self._any_within(at, extents.get(column, Extent())) for at, (column, _) in enumerate(self._reads)
        )

    def find(self, file: DataFile) -> Codes:
        """For each of the file's rows, the new row that has its key, or ABSENT."""
        stored = stream(Scan((file,), self._reads), budget=self._budget)
        last_rows = self._last_rows  # This fills the numbering, so it comes first.
        return last_rows[_joined(map(self._numbering.find, self._spelled(stored)))]

    @cached_property
    def _last_rows(self) -> Codes:
        """By each key's code. Keys that only grow match no file, and never need it."""
        codes = _joined(self._numbering.add(each)[0] for each in self._spelled([self.keys]))
        # The place to spare at the end is where ABSENT points.
        rows = np.full(self._numbering.size + 1, ABSENT)
        np.maximum.at(rows, codes, np.arange(len(codes)))
        return rows

    def _spelled(self, tables: Iterable[pa.Table]) -> Iterator[Keys]:
        for batch in (batch for table in tables for batch in table.to_batches(BATCH_ROWS) if len(batch)):
            self._budget.check()
            yield self._speller.spell(batch.columns, len(batch))

    def _any_within(self, at: int, extent: Extent) -> bool:
        """The least and the greatest would not do: one late change to an old key would span every file."""
        values, least = self._sorted[at]
        if extent.high is not None and extent.high < least:
            return False
        start = 0 if extent.low is None else bisect_left(values, extent.low, key=lambda each: each.as_py())
        return start < len(values) and extent.admits(values[start].as_py())

    @cached_property
    def _sorted(self) -> list[tuple[pa.Array, Any]]:
        columns = (column.combine_chunks().sort() for column in self.keys.columns)
        return [(values, values[0].as_py()) for values in columns]


def index_files(target: Target, files: Sequence[DataFile], budget: Budget) -> KeyIndex:
    return index_keys(target, collect(Scan(tuple(files), _reads(target)), budget=budget), budget)


def index_keys(target: Target, keys: pa.Table, budget: Budget) -> KeyIndex:
    refuse_nulls(target, [column.null_count for column in keys.columns])
    return KeyIndex(target, keys, budget)


def refuse_nulls(target: Target, counts: Sequence[int]) -> None:
    """`counts` are the new rows' NULLs in each field of the key."""
    for name, nulls in zip(target.key, counts, strict=True):
        if nulls:
            raise UserError(
                ngettext(
                    "“{name}” is in the primary key of {table}, but is NULL in {count:,} new row. "
                    "Fill it in, or leave such rows out.",
                    "“{name}” is in the primary key of {table}, but is NULL in {count:,} new rows. "
                    "Fill it in, or leave such rows out.",
                    nulls,
                ).format(count=nulls, name=name, table=target.name)
            )


def check_key(target: Target, kept: Sequence[DataFile], new: Sequence[DataFile], budget: Budget) -> None:
    """For rows that are added as they are, with none replaced or left out."""
    for name in target.key:
        if name not in (field.name for field in target.fields):
            raise UserError(f"The column “{name}” is missing, and is in the primary key of {target.name}.")
    index = index_files(target, new, budget)
    _refuse(target, index, np.flatnonzero(~index.last_of_each()), "is in more than one of these rows")
    for found in map(index.find, filter(index.may_match, kept)):
        _refuse(target, index, found[found != ABSENT], "is already in the table")


def _refuse(target: Target, index: KeyIndex, rows: Codes, fault: str) -> None:
    if len(rows):
        values = (column_text(column.chunk(0))[0].as_py() for column in index.keys.take(rows[:1]).columns)
        key = ", ".join(f"{name} = {quoted(value)}" for name, value in zip(target.key, values, strict=True))
        raise UserError(f"{target.name} has a primary key, and {key} {fault}. Each key may occur only once.")


def _reads(target: Target) -> tuple[tuple[Column, str], ...]:
    places = {field.name: (Column.new(field.type), stored_name(at)) for at, field in enumerate(target.fields)}
    return tuple(places[name] for name in target.key)


def _joined(parts: Iterable[Codes]) -> Codes:
    return np.concatenate([np.empty(0, np.intp), *parts])
