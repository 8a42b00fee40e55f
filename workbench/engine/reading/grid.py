"""From blocks of text cells to typed tables.

The cells are staged on disk while each column is surveyed, and converted once its type is settled.
Each block's columns are dictionary-encoded, so that all work on text is done once per distinct value.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.budget import Budget
from workbench.engine.reading.headers import read_headers, renaming_notes
from workbench.engine.reading.marks import settle_mark
from workbench.engine.reading.report import Tally, counted, listed
from workbench.engine.reading.source import Reading, Source
from workbench.engine.reading.survey import Conversion, Survey, without

_STAGED = pa.dictionary(pa.int32(), pa.string())


@dataclass(frozen=True)
class Block:
    columns: list[pa.Array]
    lines: np.ndarray
    """The line on which each row starts."""


def read_grid(
    source: Source, header: Sequence[str], blocks: Iterable[Block], separator: str | None
) -> Reading:
    options = source.options
    headers = read_headers([cell.strip() if options.trim else cell for cell in header], source)
    surveys = [Survey(header, options, source.timezone) for header in headers]
    path = source.scratch / "cells.arrow"
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        cleaner = _Cleaner(options.trim, options.nulls, pool)
        cleaner.trimmed = sum(cell != read.written for cell, read in zip(header, headers, strict=True))
        rows = _stage(map(cleaner.clean, blocks), surveys, path, pool)

    mark, mark_notes = settle_mark(surveys, options.decimal, separator)
    kept = {at: survey.settle(mark) for at, survey in enumerate(surveys) if not survey.is_filler}
    notes = [*cleaner.notes(), *renaming_notes([headers[at] for at in kept]), *mark_notes]
    if dropped := len(surveys) - len(kept):
        notes.append(f"Left out {counted(dropped, 'column')} with no header and no values.")
    if options.date_format and not any(conversion.field.type.is_temporal for conversion in kept.values()):
        notes.append(f"No column fits the date format {options.date_format}.")
    notes += [note for conversion in kept.values() for note in conversion.notes]
    return Reading(
        tuple(conversion.field for conversion in kept.values()),
        rows,
        partial(_tables, path, kept, source.budget),
        notes,
        any(conversion.converts_times for conversion in kept.values()),
        {"decimal": mark},
    )


def _stage(blocks: Iterable[Block], surveys: Sequence[Survey], path: Path, pool: Executor) -> int:
    schema = pa.schema([(str(at), _STAGED) for at in range(len(surveys))])
    rows = 0
    surveying: Iterable[None] = ()
    with pa.OSFile(str(path), "wb") as sink, pa.ipc.new_stream(sink, schema) as writer:
        for block in blocks:
            if len(block.lines):
                # A block is surveyed while the next is parsed, but each survey sees its blocks in order.
                list(surveying)
                surveying = pool.map(Survey.add, surveys, block.columns, repeat(block.lines))
                writer.write_batch(pa.record_batch(block.columns, schema))
                rows += len(block.lines)
    list(surveying)
    return rows


def _tables(path: Path, conversions: dict[int, Conversion], budget: Budget) -> Iterator[pa.Table]:
    with pa.OSFile(str(path)) as file:
        for batch in pa.ipc.open_stream(file):
            budget.check()
            yield pa.table({c.field.name: c.apply(batch.column(at)) for at, c in conversions.items()})


class _Cleaner:
    """Trims cells, drops blank rows, and makes NULL of empty cells and of the user's words for it."""

    def __init__(self, trim: bool, nulls: Sequence[str], pool: Executor) -> None:
        self.trim, self.nulls, self._pool = trim, nulls, pool
        self.trimmed = self.nulled = 0
        self.blank = Tally()

    def clean(self, block: Block) -> Block:
        columns, lines = list(self._pool.map(pc.dictionary_encode, block.columns)), block.lines
        if len(columns) > 1 and (blank := _blank_rows(columns)).any():
            self.blank.add(int(lines[blank][0]), int(blank.sum()))
            # Encoded anew, so that the spaces of those rows are not among the distinct values.
            columns = [column.filter(~blank).dictionary_encode() for column in block.columns]
            lines = lines[~blank]
        return Block([self._null(self._trim(column)) for column in columns], lines)

    def notes(self) -> Iterator[str]:
        if self.blank.count:
            yield f"Skipped {self.blank.text('blank line')}."
        if self.trimmed:
            yield f"Trimmed the spaces around {counted(self.trimmed, 'cell')}."
        if self.nulled:
            yield f"Read {listed(self.nulls)} as NULL in {counted(self.nulled, 'cell')}."

    def _trim(self, column: pa.DictionaryArray) -> pa.DictionaryArray:
        if not self.trim:
            return column
        trimmed = pc.utf8_trim_whitespace(column.dictionary)
        self.trimmed += _count(
            column, pc.less(pc.binary_length(trimmed), pc.binary_length(column.dictionary))
        )
        return pa.DictionaryArray.from_arrays(column.indices, trimmed, safe=False)

    def _null(self, column: pa.DictionaryArray) -> pa.DictionaryArray:
        values = without(column.dictionary, pc.equal(column.dictionary, ""))
        if self.nulls:
            self.nulled += _count(column, named := pc.is_in(values, pa.array(self.nulls)))
            values = without(values, named)
        return pa.DictionaryArray.from_arrays(column.indices, values, safe=False)


def _count(column: pa.DictionaryArray, among_values: pa.Array) -> int:
    return among_values.take(column.indices).true_count if among_values.true_count else 0


def _blank_rows(columns: Sequence[pa.DictionaryArray]) -> np.ndarray:
    """A spreadsheet saves a blank row as separators alone."""
    blank = np.ones(len(columns[0]), bool)
    for column in columns:
        values = pc.or_(pc.equal(column.dictionary, ""), pc.utf8_is_space(column.dictionary))
        blank &= values.to_numpy(zero_copy_only=False)[column.indices.to_numpy()]
        if not blank.any():
            break
    return blank
