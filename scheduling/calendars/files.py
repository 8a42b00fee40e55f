"""A calendar as a CSV file of date, workday and label."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path

import pyarrow as pa
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext

from scheduling.calendars import editing
from scheduling.calendars.custom import Change, Custom
from scheduling.calendars.days import LABEL_LENGTH, Coverage
from scheduling.calendars.national import National
from workbench.engine.budget import Budget
from workbench.engine.disk import scratch_folder
from workbench.engine.errors import UserError
from workbench.engine.exporting import export
from workbench.engine.reading.decoding import detect_encoding, read_texts
from workbench.engine.reading.layout import find_layout
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.engine.reading.records import Record
from workbench.engine.reading.source import Source
from workbench.engine.types import BOOLEAN, DATE, TEXT, Field
from workbench.projects import access
from workbench.projects.models import User
from workbench.ui.budgets import preview_budget

FIELDS = (Field("date", DATE), Field("workday", BOOLEAN), Field("label", TEXT))
LIMITS = ReadLimits(file_bytes=5 * 2**20, unpacked_bytes=5 * 2**20)
_NAMES = [field.name for field in FIELDS]
_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_YEAR_FIRST = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})|([0-9]{4})([0-9]{2})([0-9]{2})")
# An export puts a quote before text that a spreadsheet would run.
_GUARD = re.compile(r"^'(?=[=+\-@])")


def export_days(calendar: Custom | National) -> bytes:
    length = (calendar.last_day - calendar.first_day).days + 1
    dates = [calendar.first_day + timedelta(at) for at in range(length)]
    days = list(map(calendar.day, dates))
    labels = pa.array([day.label for day in days], pa.large_string())
    table = pa.table([dates, [day.workday for day in days], labels], _NAMES)
    export("csv", FIELDS, [table], out := BytesIO())
    return out.getvalue()


def import_days(user: User, code: str, file: UploadedFile, stamp: str) -> int:
    """All or nothing. Dates that the file leaves out stay as they are. Returns how many it has."""
    access.require_administrator(user)
    LIMITS.check_file(file.size or 0)
    changes = _changes(_text(file.read(), preview_budget()), editing.find_custom(code).days)
    editing.set_days(user, code, changes.items(), stamp)
    return len(changes)


def _text(content: bytes, budget: Budget) -> str:
    if not content:
        raise UserError(gettext("The file is empty."))
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF-")):
        raise UserError(gettext("This is not a CSV file. Save it as CSV, and import that."))
    with scratch_folder(budget) as scratch:
        (path := Path(scratch, "calendar")).write_bytes(content)
        source = Source(path, ReadOptions(), "UTC", LIMITS, budget, lambda fraction: None, (), scratch)
        try:
            return "".join(read_texts(source, detect_encoding(source))).removeprefix("\ufeff")
        except UserError as error:
            # The reader's advice names an option that this form lacks.
            raise UserError(
                gettext("{split}. Save it as CSV in UTF-8.").format(
                    split=str(error).split(". ")[0].rstrip(".")
                )
            ) from None


def _changes(text: str, calendar: Coverage) -> dict[date, Change]:
    """Takes records from the reader, and not its typed rows, since those have lost their lines."""
    layout = find_layout(text, True, ReadOptions())
    names = _column_names(layout.header)
    changes: dict[date, Change] = {}
    lines: dict[date, int] = {}
    for record in layout.grammar.records(text[layout.header.end :], layout.header.next_line, True):
        if not record.reach:
            continue
        try:
            day, change = _read(record, names)
            calendar.require(day)
            if lines.setdefault(day, record.line) != record.line:
                raise UserError(
                    gettext("{day} is already on line {lines:,}.").format(day=day, lines=lines[day])
                )
        except UserError as error:
            raise UserError(gettext("Line {line:,}: {error}").format(line=record.line, error=error)) from None
        changes[day] = change
    if not changes:
        raise UserError(gettext("The file has no dates below its header."))
    return changes


def _column_names(header: Record) -> list[str]:
    names = [cell.strip().lower() for cell in header.cells[: header.reach]]
    if problem := next(_header_problems(names), None):
        raise UserError(
            gettext("Line {line:,}: {problem} Begin the file with date,workday,label.").format(
                line=header.line, problem=problem
            )
        )
    return names


def _header_problems(names: list[str]) -> Iterator[str]:
    if "date" not in names:
        yield gettext("There is no column “date”.")
    for at, name in enumerate(names):
        if name not in _NAMES:
            yield gettext("“{name}” is not a calendar's column.").format(name=name[:40])
        if name in names[:at]:
            yield gettext("There are two columns “{name}”.").format(name=name)
    if len(names) == 1:
        yield gettext("There is no column “workday” or “label”.")


def _read(record: Record, names: list[str]) -> tuple[date, Change]:
    if record.reach > len(names):
        raise UserError(
            gettext("It has {reach} cells, and the header has {count}.").format(
                reach=record.reach, count=len(names)
            )
        )
    cells = dict.fromkeys(names, "") | dict(zip(names, map(str.strip, record.cells), strict=False))
    day, change = _date(cells["date"]), Change()
    if spelled := cells.get("workday"):
        if spelled.lower() not in _TRUTHS:
            raise UserError(
                gettext("“{spelled}” does not say whether it is a workday. Write true or false.").format(
                    spelled=spelled[:40]
                )
            )
        change["workday"] = _TRUTHS[spelled.lower()]
    if "label" in cells:
        change["label"] = label = " ".join(_GUARD.sub("", cells["label"]).split())
        if len(label) > LABEL_LENGTH:
            raise UserError(
                gettext("The label has {count:,} characters, and the limit is {label_length}.").format(
                    count=len(label), label_length=LABEL_LENGTH
                )
            )
    return day, change


def _date(spelled: str) -> date:
    if found := _YEAR_FIRST.fullmatch(spelled):
        with suppress(ValueError):
            return date(*map(int, filter(None, found.groups())))
    raise UserError(
        gettext("“{spelled}” is not a date. Write it like 2024-03-10.").format(spelled=spelled[:40])
    )
