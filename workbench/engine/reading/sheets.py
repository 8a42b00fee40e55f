"""Excel workbooks. The table in a sheet is found, and typed, as it would be in a CSV file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.engine.errors import Stopped, UserError
from workbench.engine.reading.cells import Block
from workbench.engine.reading.grid import read_grid
from workbench.engine.reading.layout import SAMPLE_RECORDS, sheet_layout
from workbench.engine.reading.options import Unread
from workbench.engine.reading.records import Record
from workbench.engine.reading.remarks import names_columns
from workbench.engine.reading.report import counted, listed, quoted
from workbench.engine.reading.source import Reading, Source
from workbench.engine.reading.workbook import Sheet, open_sheet
from workbench.engine.reading.xlsx_parts import Spot

_BLOCK_CELLS = 2**20
_HEADER_LINES = 30


def read_sheet(source: Source) -> Reading:
    sheet = open_sheet(source)
    try:
        return _read_table(source, sheet)
    except Stopped:
        raise
    except UserError as error:
        refusal = error if isinstance(error, Unread) else Unread(str(error))
        refusal.sheets = sheet.names
        raise refusal from None


def _read_table(source: Source, sheet: Sheet) -> Reading:
    options = source.options
    cells = Block(sheet.columns, np.arange(1, len(sheet.columns[0]) + 1))
    start = (options.header_row or 1) - 1
    first = _records(cells[start : start + SAMPLE_RECORDS])
    lower = None if options.header_row else _join_tiers(first, sheet.merged)
    layout = sheet_layout(
        first[lower or 0 :], options.model_copy(update={"header_row": lower + 1}) if lower else options
    )
    header, body = layout.header, cells[layout.header.line :]
    last = _records(body[-SAMPLE_RECORDS:])
    below = last[layout.footer_start(last) :]
    body = _without_empty_end(body[: len(body.lines) - len(below)])
    size = _BLOCK_CELLS // layout.width
    reading = read_grid(
        replace(source, options=options.model_copy(update={"decimal": options.decimal or sheet.decimal})),
        _spread(header, sheet.merged),
        (body[at : at + size] for at in range(0, len(body.lines), size)),
        None,
        texts=sheet.texts,
    )
    notes = [*_notes(sheet, header, bool(options.sheet)), *layout.notes([r for r in below if r.reach])]
    if lower:
        notes.append(f"The headers on lines {lower:,} and {lower + 1:,} were joined.")
    detected = {"sheet": sheet.name, "header_row": str(header.line)} | reading.detected
    return replace(reading, notes=notes + reading.notes, detected=detected, sheets=sheet.names)


def _records(block: Block) -> list[Record]:
    rows = zip(*(column.to_pylist() for column in block.columns), strict=True)
    return [
        Record(line, list(row), 0, line + 1) for line, row in zip(block.lines.tolist(), rows, strict=True)
    ]


def _without_empty_end(block: Block) -> Block:
    filled = np.logical_or.reduce([np.asarray(pc.not_equal(column, "")) for column in block.columns])
    return block[: len(np.trim_zeros(filled, "b"))]


def _spread(record: Record, merged: Sequence[tuple[Spot, Spot]]) -> list[str]:
    """A merged cell's text, in each of its columns."""
    cells = list(record.cells)
    for (top, left), (_, right) in merged:
        if top == record.line - 1 and 0 <= left < len(cells):
            cells[left : right + 1] = [cells[left]] * len(cells[left : right + 1])
    return cells


def _join_tiers(records: list[Record], merged: Sequence[tuple[Spot, Spot]]) -> int | None:
    """Joins merged headings to those under them, if these alone do not name the columns. Says where."""
    tops = {top for (top, left), (_, right) in merged if right > left and top < _HEADER_LINES}
    for top in sorted(top for top in tops if top + 1 < len(records)):
        upper, lower = records[top], records[top + 1]
        if len(upper.filled) < 2 or len(lower.filled) < 2 or not names_columns(lower):
            continue
        spread = _spread(upper, merged)
        under_merges = [
            below for own, wide, below in zip(upper.cells, spread, lower.cells, strict=True) if own != wide
        ]
        names = [
            " ".join(filter(None, map(str.strip, pair))) for pair in zip(spread, lower.cells, strict=True)
        ]
        is_first = all(len(record.filled) < 2 for record in records[:top])
        if is_first and all(under_merges) and all(names) and len(set(lower.filled)) < len(names):
            records[top + 1] = lower._replace(cells=names)
            return top + 1
    return None


def _notes(sheet: Sheet, header: Record, chosen: bool) -> list[str]:
    notes = list(sheet.notes)
    if not chosen and (others := [name for name in sheet.names if name != sheet.name]):
        notes.insert(0, f"Read the sheet {quoted(sheet.name)}. The workbook also has {listed(others)}.")
    if count := sum(top >= header.line and bottom > top for (top, _), (bottom, _) in sheet.merged):
        notes.append(
            f"The value of {counted(count, 'merged cell')} is in its first row alone; the rest are NULL."
        )
    return notes
