"""Blocks of text cells, and the cleaning that they get before their types are looked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.reading.report import Tally, counted, listed
from workbench.engine.reading.survey import without

_VARIED_VALUES = 1000


@dataclass(frozen=True)
class Block:
    columns: list[pa.Array]
    lines: np.ndarray
    """The line on which each row starts."""

    def __getitem__(self, span: slice) -> "Block":
        return Block([column[span] for column in self.columns], self.lines[span])

    def without(self, rows: Sequence[int]) -> "Block":
        kept = np.delete(np.arange(len(self.lines)), rows)
        return Block([column.take(kept) for column in self.columns], self.lines[kept])

    def row(self, at: int) -> list[str]:
        return [column[at].as_py().strip() for column in self.columns]


class Cleaner:
    """Trims cells, drops blank rows, and makes NULL of empty cells and of the user's words for it."""

    def __init__(self, trim: bool, nulls: Sequence[str], keep_blank: bool) -> None:
        self.trim, self.nulls, self._keep_blank = trim, nulls, keep_blank
        self._varied: set[int] = set()
        self.trimmed = self.nulled = 0
        self.blank = Tally()

    def clean(self, block: Block) -> Block:
        columns, lines = [self._encode(*each) for each in enumerate(block.columns)], block.lines
        if not self._keep_blank and (blank := _blank_rows(columns)).any():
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

    def _encode(self, at: int, column: pa.Array) -> pa.DictionaryArray:
        """Where nearly all values differ, looking for repeats costs more than it saves."""
        if at in self._varied:
            return pa.DictionaryArray.from_arrays(np.arange(len(column), dtype=np.int32), column, safe=False)
        encoded = column.dictionary_encode()
        if len(encoded.dictionary) > max(0.8 * len(column), _VARIED_VALUES):
            self._varied.add(at)
        return encoded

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
