"""What an xlsx sheet says that fastexcel drops: long numbers' digits, number formats and merged cells.

It is scanned before fastexcel, which holds every cell of the sheet's rectangle in memory, is let at it.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree import ElementTree

from workbench.engine.errors import UserError
from workbench.engine.exporting.xlsx import AUTHOR
from workbench.engine.reading.looks import Look
from workbench.engine.reading.source import Source

_CHUNK = 2**22
_PART_BYTES = 2**26
_BYTES_PER_CELL = 64
_CELL = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)([0-9]+)")'
_NUMBER = rb'(?![^>]*?\bt="[^n])[^>]*(?<!/)>(?:<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>)?)?<(?:\w+:)?v>(%s)<'
_LONG = rb"-?(?:[0-9]{16,40}(?:\.0)?|[0-9.]{1,30}[Ee]\+?(?:1[5-9]|[23][0-9]))"
_LONG_ANYWHERE = re.compile(rb"v>%s<" % _LONG)
_LONG_CELL = re.compile(_CELL + _NUMBER % _LONG)
_FILLED = re.compile(rb' r="([A-Z]+)[0-9]+"(?: t="\w+")?(?: s="([0-9]+)")?[^>/]*>(?!</)')
_ROW = re.compile(rb' r="[A-Z]+([0-9]+)"[^>/]*>(?!</)')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)([0-9]+):([A-Z]+)([0-9]+)"')
_BUILT_IN = {
    id: format
    for format, ids in {
        "0": (1, 3, 5, 6, 37, 38),
        "0.00": (2, 4, 7, 8, 39, 40, 43, 44),
        "0%": (9,),
        "0.00%": (10,),
        "0.00E+00": (11, 48),
        "h:mm": (18, 19, 20, 21, 45, 47),
        "m/d/yy h:mm": (22,),
        "[h]": (46,),
        "@": (49,),
    }.items()
    for id in ids
}

Spot = tuple[int, int]
"""A row and a column, counted from 0."""


@dataclass
class Details:
    texts: dict[Spot, str] = field(default_factory=dict)
    """The cells that fastexcel would change."""
    looks: defaultdict[int, Look] = field(default_factory=lambda: defaultdict(Look))
    """By column."""
    merged: list[tuple[Spot, Spot]] = field(default_factory=list)
    unsaved_formulas: bool = False
    is_export: bool = False
    """Whether Tagloom was the last to save it, so that each value is meant exactly."""


def check_workbook(source: Source) -> None:
    """Reads it through, since fastexcel would unpack more than a part declares."""
    source.limits.check_workbook(source.path.stat().st_size)
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            source.limits.check_workbook(sum(each.file_size for each in archive.filelist))
            if archive.testzip():
                raise zipfile.BadZipFile


def scan_sheet(source: Source, name: str) -> Details:
    """Other kinds of workbook have no details."""
    details, columns, height = Details(), set(), 0
    if not zipfile.is_zipfile(source.path):
        return details
    with zipfile.ZipFile(source.path) as archive:
        if not (part := _part_of(archive, name)):
            return details
        formats = _formats(archive)
        details.is_export = _tree(archive, "docProps/core.xml").findtext("{*}lastModifiedBy") == AUTHOR
        for chunk in _chunks(archive, part):
            source.budget.check()
            used = {(_column(letters), style) for letters, style in set(_FILLED.findall(chunk))}
            columns |= {column for column, _ in used}
            # Rows are in order, but rows of empty cells may follow the last that has a value.
            height = max([height, *map(int, _ROW.findall(chunk[-(2**14) :]) or _ROW.findall(chunk))])
            source.limits.check_columns(width := max(columns, default=0) - min(columns, default=0) + 1)
            source.limits.check_workbook(width * height * _BYTES_PER_CELL)
            _take_details(details, chunk, {(column, style, formats.get(style, "")) for column, style in used})
    return details


def _take_details(details: Details, chunk: bytes, used: set[tuple[int, bytes, str]]) -> None:
    for column, _, format in used:
        details.looks[column].take(format)
    if _LONG_ANYWHERE.search(chunk):
        if not used:
            raise UserError("The sheet has long numbers whose digits cannot be kept. Save it as CSV.")
        for letters, row, written in _LONG_CELL.findall(chunk):
            number, look = Decimal(written.decode()), details.looks[_column(letters)]
            is_float = look.has_exponent or (abs(number) >= 2**63 and not look.is_fixed)
            if not (is_float and b"E" in written.upper()):
                details.texts[int(row) - 1, _column(letters)] = str(int(number))
    for style, format in {(style, format) for _, style, format in used if _is_spelled(format)}:
        styled = _CELL + rb'(?=[^>]*?\bs="%s")' % style + _NUMBER % rb"[0-9]{1,20}(?:\.[0-9]+)?(?:E-[0-9]+)?"
        for letters, row, written in re.findall(styled, chunk):
            if text := _spell(Decimal(written.decode()), format):
                details.texts[int(row) - 1, _column(letters)] = text
    for left, top, right, bottom in _MERGED.findall(chunk):
        details.merged.append(((int(top) - 1, _column(left)), (int(bottom) - 1, _column(right))))
    details.unsaved_formulas |= bool(re.search(rb"</f>(?:<v ?/>)?</c>|</f><v></v>", chunk))


def _is_spelled(format: str) -> bool:
    """Codes with leading zeros, and times that have no date."""
    is_time = re.search(r"(?i)[hs]", format) and not re.search(r"(?i)[yd]|general", format)
    return bool(is_time or re.fullmatch("00+", format))


def _spell(number: Decimal, format: str) -> str | None:
    if format.startswith("00"):
        return str(int(number)).zfill(len(format)) if number == int(number) else None
    if number >= 1 and "[" not in format:
        return None
    seconds, millis = divmod(round(number * 86_400_000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}" + f".{millis:03}" * bool(millis)


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters[:4]))) - 1


def _chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Each ends with a row."""
    held = b""
    with archive.open(part) as stream:
        while chunk := stream.read(_CHUNK):
            whole, end, held = (held + chunk).rpartition(b"row>")
            if len(held) > _PART_BYTES:
                raise UserError("The sheet has a row that is too long to read.")
            yield whole + end
    yield held


def _tree(archive: zipfile.ZipFile, part: str) -> ElementTree.Element:
    if part not in archive.namelist() or archive.getinfo(part).file_size > _PART_BYTES:
        return ElementTree.Element("absent")
    return ElementTree.fromstring(archive.read(part))


def _part_of(archive: zipfile.ZipFile, name: str) -> str | None:
    sheets = _tree(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
    ids = [
        id
        for sheet in sheets
        if sheet.get("name") == name
        for key, id in sheet.items()
        if key.endswith("}id")
    ]
    for link in _tree(archive, "xl/_rels/workbook.xml.rels"):
        part = "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/")
        if link.get("Id") in ids and part in archive.namelist():
            return part
    return None


def _formats(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """For each style, its format for positive numbers, less colours, locales and quoted words."""
    styles = _tree(archive, "xl/styles.xml")
    codes = {str(id): code for id, code in _BUILT_IN.items()}
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        bare = re.sub(r'"[^"]*"|\[(?![hms]+\])[^\]]*\]|[\\_*].', "", each.get("formatCode", ""))
        codes[each.get("numFmtId", "")] = bare.partition(";")[0]
    formats = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % at: format for at, format in enumerate(formats)}
