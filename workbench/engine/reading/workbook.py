"""A sheet's cells as the text that a CSV file of it would hold, with no digit lost."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal
from xml.etree.ElementTree import ParseError

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.errors import UserError
from workbench.engine.reading.options import Ambiguous
from workbench.engine.reading.remarks import is_sentence
from workbench.engine.reading.report import counted, listed, quoted
from workbench.engine.reading.source import Source
from workbench.engine.reading.unpacking import archive_errors
from workbench.engine.reading.workbook_probe import probing
from workbench.engine.reading.xlsx_parts import Details, Spot, check_workbook, scan_sheet

_COVER_LINES = 30
_EXCEL_DIGITS = 15
# Rounded as Excel shows it, a result that has no more digits than this was exact but for binary arithmetic.
_MEANT_DIGITS = 12
_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9]{2}"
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


def open_sheet(source: Source) -> Sheet:
    with _workbook_errors(), probing(source.path, source.limits.unpacked_bytes) as fits:
        check_workbook(source)
        if not fits(None):
            raise source.limits.too_large_unpacked()
        # Without a telling name, fastexcel tries each format on the bytes.
        book = fastexcel.read_excel(source.path.read_bytes())
        asked, cover = source.options.sheet, None
        for name in _candidates(book.sheet_names, asked):
            details = scan_sheet(source, name)
            if not fits(name):
                raise source.limits.too_large_unpacked()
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
    numeric = [
        pc.and_not(truth.is_valid(), pc.is_in(text, pa.array(["true", "false"], text.type)))
        for text, truth in zip(texts.columns, truths.columns, strict=True)
    ]
    words = pa.chunked_array(
        t.filter(pc.invert(n)).unique() for t, n in zip(texts.columns, numeric, strict=True)
    )
    comma, point = (
        pc.any(pc.match_substring_regex(words, each)).as_py() for each in (_WITH_COMMA, _WITH_POINT)
    )
    speller = _Speller(source.options.decimal or ("," if comma and not point else "."))
    first = sheet.selected_columns[0].absolute_index
    exact: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), text in sorted(details.texts.items()):
        exact[column - first][row] = text
    columns = [
        speller.column(
            texts.column(at), floats.column(at), numeric[at], details.scales.get(at + first, 0), exact[at]
        )
        for at in range(texts.num_columns)
    ]
    notes = []
    if speller.rounded:
        notes.append(f"Read results such as {speller.rounded[0]} as Excel shows them: {speller.rounded[1]}.")
    if failed := [each for each in (errors.errors if errors else ()) if "Error(" in each.detail]:
        notes.append(
            f"Read {counted(len(failed), 'cell')} with an error, such as #N/A or #DIV/0!, as NULL "
            f"(first on line {min(each.position[0] for each in failed) + 1:,})."
        )
    if details.unsaved_formulas:
        notes.append(
            "Formulas that have no saved result were read as NULL. Saving it in Excel computes them."
        )
    merged = [
        ((top, left - first), (bottom, right - first)) for (top, left), (bottom, right) in details.merged
    ]
    return Sheet(name, book.sheet_names, columns, merged, speller.mark if speller.marked else None, notes)


class _Speller:
    def __init__(self, mark: str) -> None:
        self.mark, self.marked = mark, False
        self.rounded: tuple[str, str] | None = None

    def column(
        self, texts: pa.Array, floats: pa.Array, numeric: pa.Array, scale: int, exact: Mapping[int, str]
    ) -> pa.Array:
        texts = _shortened(texts.cast(pa.string()).fill_null(""))
        respelled = numeric if scale else pc.and_kleene(numeric, pc.not_equal(floats, pc.floor(floats)))
        if (respelled := respelled.fill_null(False)).true_count:
            self.marked, numbers = True, floats.filter(respelled).dictionary_encode()
            spelled = pa.array([self._number(each, scale) for each in numbers.dictionary.to_pylist()])
            texts = pc.replace_with_mask(texts, respelled, spelled.take(numbers.indices))
        if exact:
            texts = pc.replace_with_mask(
                texts, np.isin(np.arange(len(texts)), list(exact)), pa.array(exact.values())
            )
        return texts

    def _number(self, number: float, scale: int) -> str:
        text, shown = repr(number), f"{number:.{_EXCEL_DIGITS}g}"
        if float(shown) != number and float(f"{number:.{_MEANT_DIGITS}g}") == float(shown):
            self.rounded, text = self.rounded or (text, shown), shown
        if not re.search(r"e-(1[89]|[2-9]\d|\d{3})|e\+|n", text):
            whole, _, fraction = f"{Decimal(text):f}".partition(".")
            text = f"{whole}.{fraction.rstrip('0').ljust(scale, '0')}".rstrip(".")
        return text.replace(".", self.mark)


def _shortened(texts: pa.Array) -> pa.Array:
    """Excel has only moments: a date is at midnight, and a time of day is on the day before its first."""
    moments = texts.filter(pc.match_substring_regex(texts, _MOMENT))
    if len(moments) and not pc.starts_with(moments, "1899-12-31 ").false_count:
        return pc.replace_substring_regex(texts, r"^1899-12-31 ([0-9:.]+)$", r"\1")
    if len(moments) and not pc.ends_with(moments, " 00:00:00").false_count:
        return pc.replace_substring_regex(texts, r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", r"\1")
    return texts
