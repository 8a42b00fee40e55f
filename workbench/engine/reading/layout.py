"""Finds the separator and the header from the start of a delimited file.

Each separator is tried, and the one under which the most lines form a table wins. Dialect sniffers take no
account of a header or of remarks above it, and split `note / hello / red;blue` in two.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, islice

from workbench.engine.errors import UserError
from workbench.engine.reading.options import Ambiguous, ReadOptions
from workbench.engine.reading.records import BadQuote, Grammar, Record
from workbench.engine.reading.remarks import (
    find_footer,
    find_header,
    find_scribbles,
    has_gap,
    is_sentence,
    is_title,
    is_value,
    names_columns,
)
from workbench.engine.reading.report import counted, quoted

# On a tie the earlier wins: commas are far more common inside cells than the others.
SEPARATORS = ("\t", ";", "|", ",")
SAMPLE_RECORDS = 500
_KEY_ROWS = 50
_BLANK_LINE = re.compile(r"[ \t,;|]*[\r\n]")
_EXCEL_HINT = re.compile(r'"?sep=([\t -~])"?\r?\n')


@dataclass(frozen=True)
class Layout:
    grammar: Grammar
    above: list[Record]
    header: Record
    rows: list[Record]
    """The first rows that are not blank."""

    @property
    def width(self) -> int:
        return len(self.header.cells)

    @property
    def has_trailing_separator(self) -> bool:
        """Whether the rows, unlike the header, end with a separator."""
        rows = [row for row in self.rows if len(row.cells) > 1]
        return bool(rows) and all(len(row.cells) > self.width for row in rows)

    def footer_start(self, records: Sequence[Record]) -> int:
        """The position among the file's last records at which the remarks below the table start."""
        if self.width == 1:
            return len(records)
        rows = [row for row in self.rows if len(row.filled) > 1 and len(row.cells) >= self.width]
        # The last of the first rows may be a remark itself.
        keys = [key for row in (rows[:-1] or rows)[:_KEY_ROWS] if (key := row.cells[0].strip())]
        start = find_footer(records, self.width, keys)
        return find_scribbles(records[:start], self.width, rows[:_KEY_ROWS])

    def notes(self, footer: Sequence[Record]) -> Iterator[str]:
        header = self.header
        if header.line > 1:
            yield f"Skipped {counted(header.line - 1, 'line')} above the header on line {header.line:,}."
        if all(map(is_value, header.filled)):
            yield f"Line {header.line:,} was taken as the header, though it looks like data."
        if footer:
            yield (
                f"Skipped {counted(len(footer), 'line')} of notes below the table, "
                f"from line {footer[0].line:,}: {quoted(footer[0].filled[0])}."
            )


def sheet_layout(records: list[Record], options: ReadOptions) -> Layout:
    """`records` are the first rows of a sheet, from the line that the user named if they did."""
    if not records or not any(record.reach for record in records[: 1 if options.header_row else None]):
        raise UserError(
            f"The sheet has no header on line {options.header_row or 1:,}. Choose another (--header-row)."
        )
    at = 0 if options.header_row else find_header(records)
    rows = [record for record in records[at + 1 :] if record.reach]
    return _beyond_doubt(Layout(Grammar(None), records[:at], records[at], rows))


def find_layout(text: str, final: bool, options: ReadOptions) -> Layout:
    """`text` is the start of the file, or all of it if `final`."""
    hint = _EXCEL_HINT.match(text)
    given = options.separator or (hint[1] if hint else None)
    first_line = options.header_row or (2 if hint else 1)
    # Skipped by lines, since remarks need not keep to the rules of quoting.
    skipped = re.match(rf"(?:[^\r\n]*+(?:\r\n?+|\n)){{{min(first_line - 1, len(text))}}}", text)
    start = text[skipped.end() :] if skipped else ""
    if not start.strip() or (options.header_row and _BLANK_LINE.match(start)):
        raise UserError(
            f"The file has no header on line {first_line:,}. Choose another line (--header-row)."
            if options.header_row
            else "The file is empty."
        )

    def attempt(separator: str | None) -> Layout:
        grammar = Grammar(separator)
        records = _sample(grammar, start, first_line, final, len(text) - len(start))
        at = 0 if options.header_row else find_header(records)
        return Layout(grammar, records[:at], records[at], [r for r in records[at + 1 :] if r.reach])

    if given:
        return _beyond_doubt(attempt(given))
    tables = []
    for separator in filter(start.__contains__, SEPARATORS):
        with suppress(BadQuote):
            tables.append(attempt(separator))
    if tables := [layout for layout in tables if _is_table(layout)]:
        return _beyond_doubt(max(tables, key=_score))
    return attempt(None)


def _beyond_doubt(layout: Layout) -> Layout:
    """Nothing tells `Customer name / Smith,John / Doe,Jane` from a title above a table of words."""
    above = list(dropwhile(lambda record: not record.reach, layout.above))
    with_values = sum(any(map(is_value, row.filled)) for row in layout.rows)
    typed = names_columns(layout.header) and 2 * with_values >= len(layout.rows)
    if not above or typed or has_gap(above) or any(map(is_title, above)):
        return layout
    first, later = (
        (str(record.line), f"{record.line:,}: {quoted(', '.join(record.filled))}")
        for record in (above[0], layout.header)
    )
    raise Ambiguous(
        f"The header may be on line {first[1]}, or on line {later[1]}. "
        "Name the header's line (--header-row).",
        "header_row",
        [(line, f"Line {words}") for line, words in (first, later)],
    )


def _sample(grammar: Grammar, text: str, line: int, final: bool, offset: int) -> list[Record]:
    records: list[Record] = []
    try:
        for record in islice(grammar.records(text, line, final), SAMPLE_RECORDS):
            records.append(record._replace(end=record.end + offset))
    except BadQuote:
        # The rows before it still show the layout, and reading the table reports the quote.
        if not any(record.reach for record in records):
            raise
    if not any(record.reach for record in records):
        raise UserError("The file has no header near its start. Name the header's line (--header-row).")
    return records


def _score(layout: Layout) -> tuple[int, int]:
    widths = [len(row.cells) for row in layout.rows]
    return sum(width > 1 for width in widths) + widths.count(layout.width), layout.width


def _is_table(layout: Layout) -> bool:
    """Under lines without a separator, lines with one may as well be the values of a single column."""
    above = [record for record in layout.above if record.reach]
    if layout.width < 2 or not above or len(above[0].cells) > 1:
        return layout.width > 1
    split = [row for row in layout.rows if len(row.cells) > 1]
    if all(map(is_value, layout.header.filled)) or 2 * len(split) <= len(layout.rows) - 3:
        return False
    title = is_sentence(above[0].filled[0])
    if not split:
        return title and has_gap(layout.above) and not layout.rows
    named = names_columns(layout.header)
    typed = named and any(map(is_value, split[0].filled))
    prose = any(cell.startswith(" ") for cell in layout.header.cells[1:])
    even = all(len(row.cells) == layout.width for row in split)
    return typed or has_gap(layout.above) or (not prose and (title or (named and even and layout.width > 2)))
