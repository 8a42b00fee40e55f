"""A sheet's cells as the text that a CSV file of it would hold, with no digit lost."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal
from xml.etree.ElementTree import ParseError

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.errors import UserError
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.remarks import is_sentence
from workbench.engine.reading.report import listed, quoted
from workbench.engine.reading.source import Source
from workbench.engine.reading.speller import Speller
from workbench.engine.reading.survey import ERRORS
from workbench.engine.reading.unpacking import archive_errors
from workbench.engine.reading.workbook_probe import probing
from workbench.engine.reading.xlsx_parts import Details, Spot, check_workbook, scan_sheet

_COVER_LINES = 30
_WITH_COMMA, _WITH_POINT = r"^\s*-?[0-9][0-9. ]*,[0-9]{1,2}\s*$", r"^\s*-?[0-9][0-9, ]*\.[0-9]{1,2}\s*$"


@dataclass(frozen=True)
class Sheet:
    name: str
    names: list[str]
    """Of all the workbook's sheets."""
    columns: list[pa.Array]
    """From the sheet's first row, and its first column that is in use."""
    merged: list[tuple[Spot, Spot]]
    decimal: str | None
    """The mark that its number cells were written with, if any has one."""
    notes: list[str]
    texts: set[int]
    """The columns that Tagloom exported as text."""


def open_sheet(source: Source) -> Sheet:
    with _workbook_errors(), probing(source.path, source.limits.workbook_room) as fits:
        check_workbook(source)
        if not fits(None):
            raise source.limits.too_large_workbook()
        # Without a telling name, fastexcel tries each format on the bytes.
        book = fastexcel.read_excel(source.path.read_bytes())
        asked, cover = source.options.sheet, None
        for name in _candidates(book.sheet_names, asked):
            details = scan_sheet(source, name)
            if not fits(name):
                raise source.limits.too_large_workbook()
            sheet = _load(book, name, "string")
            if sheet.width and sheet.height and (asked or sheet.visible == "visible"):
                source.limits.check_columns(sheet.width)
                if asked or not _is_cover(sheet):
                    return _spell_sheet(source, book, sheet, details)
                cover = cover or (sheet, details)
        if cover:
            return _spell_sheet(source, book, *cover)
    raise UserError(f"The sheet {quoted(name)} is empty." if asked else "The workbook is empty.")


def _is_cover(sheet: fastexcel.ExcelSheet) -> bool:
    """A few lines of prose, each alone in its row."""
    if sheet.height > _COVER_LINES:
        return False
    rows = [[cell for cell in row.values() if cell] for row in sheet.to_arrow().to_pylist()]
    lines = [row[0] for row in rows if row]
    return all(len(row) < 2 for row in rows) and 2 * sum(map(is_sentence, lines)) > len(lines)


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        with archive_errors("The workbook"):
            yield
    except BaseException as error:
        # A panic in Rust is no Exception, and its class cannot be imported.
        if (
            isinstance(error, fastexcel.FastExcelError | ParseError)
            or type(error).__name__ == "PanicException"
        ):
            raise UserError(
                "The workbook is cut off, damaged or has a password. Save it again as xlsx, and load that."
            ) from None
        raise


def _candidates(names: list[str], asked: str | None) -> list[str]:
    if not asked:
        return names
    if found := [name for name in names if name.strip().casefold() == asked.strip().casefold()]:
        return found[:1]
    if asked.isdecimal() and 1 <= int(asked) <= len(names):
        return [names[int(asked) - 1]]
    raise Ambiguous(
        f"There is no sheet {quoted(asked)}. Choose among {listed(names)} (--sheet).",
        "sheet",
        [(name, name) for name in names],
    )


def _load(
    book: fastexcel.ExcelReader, name: str, type: Literal["string", "float", "boolean"]
) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=type)


def _spell_sheet(
    source: Source, book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet, details: Details
) -> Sheet:
    """As text, fastexcel rounds numbers to nine places. As floats it parses text too, but not as truths."""
    name, (texts, errors) = sheet.name, sheet.to_arrow_with_errors()
    source.advance(0.3)
    floats = _load(book, name, "float").to_arrow()
    source.advance(0.5)
    truths = _load(book, name, "boolean").to_arrow()
    source.advance(0.7)
    logical = [
        pc.and_(truth.is_valid(), pc.is_in(text, pa.array(["true", "false"], text.type)))
        for text, truth in zip(texts.columns, truths.columns, strict=True)
    ]
    numeric = [
        pc.and_not(truth.is_valid(), each) for truth, each in zip(truths.columns, logical, strict=True)
    ]
    words = pa.chunked_array(
        t.filter(pc.invert(n)).unique() for t, n in zip(texts.columns, numeric, strict=True)
    )
    comma, point = (
        pc.any(pc.match_substring_regex(words, each)).as_py() for each in (_WITH_COMMA, _WITH_POINT)
    )
    speller = Speller(source.options.decimal or ("," if comma and not point else "."), details.is_export)
    first = sheet.selected_columns[0].absolute_index
    exact: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in details.texts.items():
        exact[column - first][row] = text
    for each in errors.errors if errors else ():
        if failure := re.search(r"Error\((\w+)\)", each.detail):
            row, column = each.offset_position
            exact[column][row] = ERRORS.get(failure[1], ERRORS["NA"])
    looks = [details.looks[at + first] for at in range(texts.num_columns)]
    columns = [
        speller.column(
            _capitals(texts.column(at), logical[at]), floats.column(at), numeric[at], look, exact[at]
        )
        for at, look in enumerate(looks)
    ]
    notes = []
    if speller.rounded:
        notes.append(f"Read results such as {speller.rounded[0]} as Excel shows them: {speller.rounded[1]}.")
    if details.unsaved_formulas:
        notes.append(
            "Formulas that have no saved result were read as NULL. Saving it in Excel computes them."
        )
    merged = [
        ((top, left - first), (bottom, right - first)) for (top, left), (bottom, right) in details.merged
    ]
    kept = {at for at, look in enumerate(looks) if look.is_text and details.is_export}
    mark = speller.mark if speller.marked else None
    return Sheet(name, book.sheet_names, columns, merged, mark, notes, kept)


def _capitals(texts: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, pc.ascii_upper(texts), texts) if where.true_count else texts
