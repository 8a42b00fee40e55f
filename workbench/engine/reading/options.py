"""What the user can say about a file, what a file may cost, and the question asked when it is unclear."""

import codecs
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field, PositiveInt, field_validator

from workbench.engine.dateformats import DateFormat
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError
from workbench.engine.types import Type


class ReadOptions(Definition):
    """Whatever is left as None is detected."""

    types: dict[str, str] = {}
    spare_types: bool = Field(False, exclude=True)
    """Whether `types` may name columns that the file lacks, as those remembered from another file do."""
    nulls: list[str] = []
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: PositiveInt | None = None
    separator: str | None = None
    trim: bool = True
    sheet: str | None = None
    totals: Literal["skip", "keep"] | None = None
    """What to do with a last row that looks like totals, and with subtotals. None asks."""
    units: Literal["skip", "keep"] | None = None
    """Likewise, with a first row that looks like units."""

    @field_validator("types")
    @classmethod
    def _check_types(cls, types: dict[str, str]) -> dict[str, str]:
        return {name: str(Type.parse(spelled)) for name, spelled in types.items()}

    @field_validator("date_format")
    @classmethod
    def _check_date_format(cls, spelled: str | None) -> str | None:
        return DateFormat.parse(spelled).spelled if spelled else None

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        if not name:
            return None
        try:
            # Python also knows codecs that are not for text, such as zlib; `encode` refuses those.
            "a".encode(name)
        except (LookupError, ValueError):
            raise UserError(
                f"“{name}” is not an encoding. Use a name such as utf-8, utf-16, gb18030 or cp1252."
            ) from None
        return codecs.lookup(name).name

    @field_validator("separator")
    @classmethod
    def _check_separator(cls, separator: str | None) -> str | None:
        if separator in ("tab", r"\t"):
            return "\t"
        if separator and (len(separator) > 1 or not separator.isascii() or separator in '"\\\r\n\0'):
            raise UserError(f"“{separator}” cannot separate cells. Use one character, such as , ; | or tab.")
        return separator or None


@dataclass(frozen=True)
class ReadLimits:
    file_bytes: int = 2 * 2**30
    unpacked_bytes: int = 10 * 2**30
    columns: int = 2000
    workbook_bytes: int = 2**30
    """Unlike other files, a workbook is held in memory."""

    def check_file(self, size: int) -> None:
        if size > self.file_bytes:
            raise UserError(f"The file is larger than the limit of {_size_text(self.file_bytes)}. Split it.")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            limit = _size_text(self.unpacked_bytes)
            raise UserError(f"Unpacked, the file is larger than the limit of {limit}. Split it.")

    @property
    def workbook_room(self) -> int:
        return min(self.workbook_bytes, self.unpacked_bytes)

    def check_workbook(self, size: int) -> None:
        if size > self.workbook_room:
            raise self.too_large_workbook()

    def too_large_workbook(self) -> UserError:
        return UserError(
            f"Unpacked, the workbook is larger than the limit of {_size_text(self.workbook_room)}. "
            "Save the sheet as CSV, and load that."
        )

    def check_columns(self, count: int) -> None:
        if count > self.columns:
            raise UserError(f"The file has {count:,} columns, and the limit is {self.columns:,}.")


class Unread(UserError):
    """A refusal that another of the workbook's `sheets` may not get."""

    sheets: Sequence[str] = ()


class Ambiguous(Unread):
    """The file can be read in several ways. `option` settles it; `choices` are its values, with labels."""

    def __init__(self, message: str, option: str, choices: Iterable[tuple[str, str]]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


def _size_text(size: int) -> str:
    for unit, name in ((2**30, "GiB"), (2**20, "MiB")):
        if size >= unit:
            return f"{size / unit:,.4g} {name}"
    return f"{size:,} bytes"
