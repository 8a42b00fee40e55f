"""Cuts the rows under the header into blocks of text cells.

Arrow parses each block that is plainly regular. It forgives misplaced quotes and cannot say on which line a
row stands, so any other block, and the end of the file, is parsed by `Grammar`, to the same result.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from workbench.engine.errors import UserError
from workbench.engine.reading.cells import Block
from workbench.engine.reading.layout import Layout
from workbench.engine.reading.notation import may_hold
from workbench.engine.reading.records import Record, last_line_start
from workbench.engine.reading.report import Tally

# This much is always held back, so that the last block has all the remarks below the table.
TAIL_LENGTH = 2**15
ROW_LENGTH = 2**25
# A cell that ends a block unfinished is looked for among this many lines.
_CUT_LINES = 100


class Blocks:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.short_rows = Tally()
        self.footer: list[Record] = []
        self._line = layout.header.next_line
        self._spare_cells = int(layout.has_trailing_separator)

    def read(self, texts: Iterable[str]) -> Iterator[Block]:
        held = ""
        for text in texts:
            held += text
            if len(held) <= TAIL_LENGTH or not (cut := _cut(held, len(held) - TAIL_LENGTH)):
                cut = 0
            elif block := self._regular(held[:cut]):
                yield block
            else:
                records = self.layout.grammar.records(held, self._line, final=False)
                whole = list(takewhile(lambda record: record.end <= cut, records))  # noqa: B023
                cut = whole[-1].end if whole else 0
                yield from self._irregular(whole)
            if len(held := held[cut:]) > ROW_LENGTH:
                raise UserError(
                    f"The row on line {self._line:,} has more than {ROW_LENGTH:,} characters. "
                    "Look there for a quote that is not closed."
                )
        yield from self._irregular(
            self._without_footer(list(self.layout.grammar.records(held, self._line, True)))
        )

    def _regular(self, text: str) -> Block | None:
        grammar, data = self.layout.grammar, text.encode()
        in_doubt = b'"' in data and not _quotes_enclose_cells(data, grammar.separator)
        if in_doubt and not pc.match_substring_regex(pa.scalar(data), grammar.regular).as_py():
            return None
        names = [str(at) for at in range(self.layout.width + self._spare_cells)]
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
                # Arrow needs some separator. A cell that holds this one makes its block irregular.
                csv.ParseOptions(
                    delimiter=grammar.separator or "\x01", newlines_in_values=True, ignore_empty_lines=False
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        columns = [each.chunk(0) if each.num_chunks == 1 else each.combine_chunks() for each in table.columns]
        if self._spare_cells and pc.max(pc.binary_length(columns.pop())).as_py():
            return None
        heights = np.ones(len(table), np.int64)
        if b'"' in data and _may_span_lines(columns):
            heights += sum(pc.count_substring_regex(column, r"\r\n?|\n").to_numpy() for column in columns)
        lines = self._line + heights.cumsum() - heights
        self._line += int(heights.sum())
        return Block(columns, lines)

    def _irregular(self, records: Sequence[Record]) -> Iterator[Block]:
        if records:
            self._line = records[-1].next_line
            columns = zip(*map(self._fit, records), strict=True)
            lines = np.array([record.line for record in records])
            yield Block([pa.array(column, pa.string()) for column in columns], lines)

    def _fit(self, record: Record) -> list[str]:
        cells, width = record.cells, self.layout.width
        if len(cells) == width:
            return cells
        if len(cells) > width + self._spare_cells * (record.reach <= width) and record.reach:
            raise UserError(
                f"Line {record.line:,} has {len(cells):,} cells, but the header on line "
                f"{self.layout.header.line:,} has {width:,}. Quote any cell that holds the separator, "
                "or name the header's line (--header-row)."
            )
        if record.reach and len(cells) < self.layout.header.reach:
            self.short_rows.add(record.line)
        return cells[:width] + [""] * (width - len(cells))

    def _without_footer(self, records: list[Record]) -> list[Record]:
        start = self.layout.footer_start(records)
        self.footer = [record for record in records[start:] if record.reach]
        return records[:start]


def _quotes_enclose_cells(lines: bytes, separator: str | None) -> bool:
    """The commonest kind of regular block, known several times sooner than by the pattern."""
    codes, is_edge = np.frombuffer(lines, np.uint8), np.zeros(256, bool)
    is_edge[list(f'"\r\n{separator or ""}'.encode())] = True
    quotes = np.flatnonzero(codes == ord('"'))
    # Before the first byte stands the last, which ends a line.
    outside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(is_edge[outside].all())


def _may_span_lines(columns: Sequence[pa.Array]) -> bool:
    return any(may_hold(column, "\n") or may_hold(column, "\r") for column in columns)


def _cut(text: str, stop: int) -> int:
    """The start of a line before `stop`, outside quotes if counting them can tell."""
    cut = first = last_line_start(text, stop)
    quotes = text.count('"', 0, cut) if '"' in text else 0
    for _ in range(_CUT_LINES):
        if quotes % 2 == 0:
            return cut or first
        before = last_line_start(text, cut - 1)
        cut, quotes = before, quotes - text.count('"', before, cut)
    return first
