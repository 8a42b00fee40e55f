"""Tells the remarks that people put above and below a table from its header and rows.

A line is a remark only on evidence. In doubt it belongs to the table, where it is kept or fails the load.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from workbench.engine.reading.records import Record

_VALUE = re.compile(r"[-+(]?[.,]?\d[\d.,:/\-+ TZ]*[)%]?")
_YEAR = re.compile(r"(19|20)\d\d")
_SIGN = r"#(?!\d)|//|\*+\s|[-=*_`]{3}|\(\d+ \w+.*\)$|©"
_MARKED = re.compile(rf"{_SIGN}|[^:]{{2,30}}(:\s|:$|：)")
_ABOUT_THE_FILE = re.compile(
    r"\b(report|export(ed)?|(generated|printed|downloaded|created|updated) (on|at|by|from|with)|as of|end of"
    r"|confidential|all rights|page \d+|\d+ (rows|records))\b|^(source|notes?):|报表|报告|导出|制表",
    re.IGNORECASE,
)
_WORDS = re.compile(r"\w \w|\w[!.:]$|[\u4e00-\u9fff]{3}")
_SENTENCE = re.compile(r"\S\s+\S|[\u4e00-\u9fff]{3}|[:：]")


def is_value(cell: str) -> bool:
    """Whether the cell looks like a number or a date."""
    return bool(_VALUE.fullmatch(cell.strip()))


def is_sentence(cell: str) -> bool:
    return not is_value(cell) and bool(_MARKED.match(cell) or _SENTENCE.search(cell))


def is_title(record: Record) -> bool:
    """Whether its words alone show that it names no column."""
    text = " ".join(record.filled)
    return bool(_MARKED.match(text) or _ABOUT_THE_FILE.search(text) or _YEAR.search(text))


def names_columns(record: Record) -> bool:
    """Years do head columns, but other numbers and dates seldom do."""
    cells = record.filled
    return not is_value(cells[0]) and all(_YEAR.fullmatch(cell) or not is_value(cell) for cell in cells)


def has_gap(records: Sequence[Record]) -> bool:
    return not all(record.reach for record in records)


def find_header(records: Sequence[Record]) -> int:
    """The position of the header among the first records of a file, of which some are not blank."""
    reaches = Counter(record.reach for record in records if record.reach)
    width = max(reaches, key=lambda reach: (reach > 1, reach * reaches[reach], reach))
    filled = [at for at, record in enumerate(records) if record.reach]
    first = next(at for at in filled if not _is_above(records[at:], width))
    return first + _scribbles_above(records[first:], width) if first > filled[0] else first


def _scribbles_above(records: Sequence[Record], width: int) -> int:
    """Under a title, how many lines of words with gaps come before a full header over numbers or dates."""
    if len(records[0].filled) > width - 2:
        return 0
    for at, (record, below) in enumerate(pairwise(records)):
        if any(map(is_value, record.filled)):
            break
        if len(record.filled) >= width:
            return at if sum(map(is_value, below.filled)) >= 2 else 0
    return 0


def _is_above(records: Sequence[Record], width: int) -> bool:
    """Whether the first record is a remark above a table of that width."""
    first, cells = records[0], records[0].filled
    wider = (
        at for at, r in enumerate(records) if at and (len(r.cells) >= width and len(r.filled) > len(cells))
    )
    if first.reach >= width or (at := next(wider, None)) is None:
        return False
    if len(cells) == 1 and len(first.cells) < width:
        return True
    if not names_columns(records[at]):
        return has_gap(records[:at]) and is_sentence(cells[0])
    rows = [record for record in records[at + 1 :] if len(record.cells) >= width]
    typed = 2 * len(cells) <= width and any(is_value(cell) for row in rows[:1] for cell in row.cells)
    prose = any(is_value(cell) or _MARKED.match(cell) or _YEAR.search(cell) for cell in cells) or (
        _has_spaced_commas(first) and not _has_spaced_commas(records[at])
    )
    return len(cells) == 1 or (bool(rows) and (prose or typed or has_gap(records[:at])))


def _has_spaced_commas(record: Record) -> bool:
    return any(cell.startswith(" ") for cell in record.cells[1:])


def find_footer(records: Sequence[Record], width: int, keys: Sequence[str]) -> int:
    """The position among a file's last records at which the remarks below its table start.

    `keys` are first cells of the table's first rows, which show what a short row would look like.
    """
    start = len(records)
    for at in reversed(range(len(records))):
        record = records[at]
        if not record.reach:
            continue
        apart = at > 0 and not records[at - 1].reach
        if _is_below(record, width, keys, apart):
            start = at
        elif (
            is_value(record.filled[0])
            or (len(record.filled) > 1 and len(record.cells) == width)
            or not _follows_gap(records[:at])
        ):
            break
    return start


def _follows_gap(before: Sequence[Record]) -> bool:
    """Whether only single cells lie between here and a blank line."""
    return not next((record.reach for record in reversed(before) if len(record.filled) != 1), 1)


def _is_below(record: Record, width: int, keys: Sequence[str], apart: bool) -> bool:
    first, alone = record.filled[0], len(record.filled) == 1
    if not record.cells[0].strip() or is_value(first):
        return False
    keys_are_values = bool(keys) and all(map(is_value, keys))
    # A line with all its separators may be a row whose other cells are empty, so it takes more evidence.
    short = len(record.cells) < width
    marked = _is_marked(first, keys, stands_out=short or apart or keys_are_values)
    # Among names, a longer name is no evidence. `3 Ann` is more likely a row that lacks a separator.
    unlike = is_sentence(first) and (keys_are_values or _is_prose(first, keys))
    unlike = unlike and (apart or not is_value(first.split()[0]))
    if alone:
        return marked or ((short or apart) and unlike) or (apart and keys_are_values and first.isalpha())
    if len(record.cells) == width:
        return apart and (marked or unlike) and _has_spaced_commas(record)
    return (apart and (marked or unlike)) or (marked and _has_spaced_commas(record))


def _is_marked(cell: str, keys: Sequence[str], stands_out: bool) -> bool:
    """A colon alone, as in `Mission: Impossible`, marks only a line that stands out from the rows."""
    if any(map(_MARKED.match, keys)) or not _MARKED.match(cell):
        return False
    return stands_out or bool(re.match(_SIGN, cell) or _ABOUT_THE_FILE.search(cell))


def _is_prose(cell: str, keys: Sequence[str]) -> bool:
    if _ABOUT_THE_FILE.search(cell):
        return not any(map(_ABOUT_THE_FILE.search, keys))
    longer = bool(keys) and len(cell.split()) > max(len(key.split()) for key in keys) + 1
    return longer and bool(re.search(r"[a-z]{3}[.!]$", cell) or _YEAR.search(cell))


def find_scribbles(records: Sequence[Record], width: int, first_rows: Sequence[Record]) -> int:
    """Where the words strewn under a table start. Some must stand under numbers or dates."""
    start = len(records)
    while start and _is_strewn(records[start - 1], width):
        start -= 1
    rows = [row for row in first_rows if not _is_strewn(row, width)]
    if len(rows) < 2 or not all(row.cells[0].strip() for row in rows):
        return len(records)
    typed = [at for at in range(width) if all(is_value(row.cells[at]) for row in rows)]
    keyless = (record.cells for record in records[start:] if record.reach and not record.cells[0].strip())
    misplaced = any(_WORDS.search(cells[at]) for cells in keyless for at in typed if at < len(cells))
    return start if misplaced else len(records)


def _is_strewn(record: Record, width: int) -> bool:
    return 3 * len(record.filled) <= width and not any(map(is_value, record.filled))
