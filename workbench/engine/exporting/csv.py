"""CSV in UTF-8. Arrow's writer quotes all text, so the lines are joined here."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.spelling import column_text
from workbench.engine.types import TEXT, Field

_BATCH_ROWS = 2**16
_FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
# A spreadsheet runs neither a negative number nor a lone dash.
_HARMLESS = r"^-(?:[0-9]+(?:\.[0-9]+)?)?$"
_NEEDS_QUOTES = r'[",\r\n]|^$'


def write_csv(fields: Sequence[Field], tables: Iterable[pa.Table], out: BinaryIO, raw: bool) -> None:
    names = _text_cells(pa.array([field.name for field in fields], pa.large_string()), raw)
    out.write(f"{','.join(names.to_pylist())}\n".encode())
    for table in tables:
        for batch in table.to_batches(_BATCH_ROWS):
            cells = [
                _text_cells(column_text(column), raw) if field.type == TEXT else column_text(column)
                for field, column in zip(fields, batch.columns, strict=True)
            ]
            out.write(_lines(cells))


def _text_cells(text: pa.Array, raw: bool) -> pa.Array:
    if not raw and pc.any(runs := pc.match_substring_regex(text, _FORMULA)).as_py():
        runs = pc.and_not(runs, pc.match_substring_regex(text, _HARMLESS))
        text = pc.if_else(runs, _join("", "'", text), text)
    if pc.any(special := pc.match_substring_regex(text, _NEEDS_QUOTES)).as_py():
        text = pc.if_else(special, _join("", '"', pc.replace_substring(text, '"', '""'), '"'), text)
    return text


def _lines(cells: list[pa.Array]) -> bytes:
    # Most programs would skip the blank line that a lone NULL makes.
    null = '""' if len(cells) == 1 else ""
    lines = _join("", _join(",", *(column.fill_null(null) for column in cells)), "\n")
    text = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), _scalar(""))
    return text[0].as_buffer().to_pybytes()


def _join(separator: str, *parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(
        *(_scalar(p) if isinstance(p, str) else p for p in (*parts, separator))
    )


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
