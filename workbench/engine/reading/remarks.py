"""Tells the remarks that people put above and below a table from its header and rows.

A line is a remark only on evidence. In doubt it belongs to the table, where it is kept or fails the load.
"""

import re
from collections import Counter
from collections.abc import Sequence

from workbench.engine.reading.records import Record

_VALUE = re.compile(r"[-+(]?[.,]?\d[\d.,:/\-+ TZ]*[)%]?")
_YEAR = re.compile(r"(19|20)\d\d")
_MARKED = re.compile(r"(#(?!\d)|//|\*+\s|[-=*_`]{3}|\(\d+ \w+.*\)$|©)|[^:]{2,30}(:\s|:$|：)")
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|合计|总计)[:：]?", re.IGNORECASE)
_SENTENCE = re.compile(r"\S\s+\S|[\u4e00-\u9fff]{3}|[:：]")


def is_value(cell: str) -> bool:
    """Whether the cell looks like a number or a date."""
    return bool(_VALUE.fullmatch(cell.strip()))


def is_sentence(cell: str) -> bool:
    return not is_value(cell) and bool(_MARKED.match(cell) or _SENTENCE.search(cell))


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
    return next(at for at in filled if not _is_above(records[at:], width))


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
    marked = bool(_MARKED.match(first)) and not any(map(_MARKED.match, keys))
    longer = bool(keys) and len(first.split()) > max(len(key.split()) for key in keys) + 2
    unlike = is_sentence(first) and (keys_are_values or longer)
    # A line with all its separators may be a row whose other cells are empty, so it takes more evidence.
    short = len(record.cells) < width
    # `3 Ann` is more likely a row that lacks a separator.
    unlike = unlike and (apart or not is_value(first.split()[0]))
    if alone:
        return marked or (short and unlike) or (apart and (keys_are_values or is_sentence(first)))
    if len(record.cells) == width:
        return apart and (marked or unlike) and _has_spaced_commas(record)
    return (apart and (marked or unlike)) or (marked and _has_spaced_commas(record))


def is_total(record: Record) -> bool:
    return record.reach > 1 and bool(_TOTAL.fullmatch(record.filled[0]))
