"""CSV, TSV and other delimited text."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain

from workbench.engine.reading.blocks import Blocks
from workbench.engine.reading.decoding import detect_encoding, read_texts
from workbench.engine.reading.grid import read_grid
from workbench.engine.reading.layout import find_layout
from workbench.engine.reading.source import Reading, Source

START_LENGTH = 2**20


def read_delimited(source: Source) -> Reading:
    encoding = source.options.encoding or detect_encoding(source)
    with closing(read_texts(source, encoding)) as texts:
        start = _start(texts)
        layout = find_layout(start, len(start) < START_LENGTH, source.options)
        source.limits.check_columns(layout.width)
        blocks, separator = Blocks(layout), layout.grammar.separator
        body = blocks.read(chain([start[layout.header.end :]], texts))
        reading = read_grid(source, layout.header.cells, body, separator)
    detected = {"encoding": encoding, "separator": separator or "", "header_row": str(layout.header.line)}
    notes = list(_notes(blocks))
    if not source.options.encoding and not encoding.startswith("utf"):
        notes.insert(0, f"The encoding was taken to be {encoding}.")
    return replace(reading, notes=notes + reading.notes, detected=detected | reading.detected)


def _start(texts: Iterator[str]) -> str:
    start = ""
    for text in texts:
        # A byte-order mark is left over when the user has named the encoding.
        if len(start := (start + text).removeprefix("\ufeff")) >= START_LENGTH:
            break
    return start


def _notes(blocks: Blocks) -> Iterator[str]:
    layout = blocks.layout
    yield from layout.notes(blocks.footer)
    if layout.width == 1 and any(mark in row.cells[0] for row in layout.rows for mark in ",;\t|"):
        yield "The file was read as one column, since its header has no separator."
    if blocks.short_rows.count:
        yield f"Filled {blocks.short_rows.text('short row')} with NULL."
