"""An Excel workbook of one sheet. A value that Excel would change is written as text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from workbench.engine.arrow import stored_schema
from workbench.engine.errors import UserError
from workbench.engine.types import Field, Kind, Type
from workbench.engine.values import Value, value_text
from workbench.engine.words import gettext, gettext_noop

AUTHOR = "Tagloom"
"""By this a load knows that no value needs tidying."""
MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
MAX_CELL_LENGTH = 32_767
_BATCH_ROWS = 4096
_DIGITS = 15
# Excel's calendar has a 29 February 1900, so programs disagree about earlier days.
_FIRST_DAY = date(1900, 3, 1)
_INSTEAD = gettext_noop("Export as CSV or Parquet instead.")

Row = tuple[Value | None, ...]


class _ExactFloat(float):
    """XlsxWriter formats numbers to 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self)


def check_fit(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(
            gettext("An Excel sheet holds {limit:,} columns; this has {columns:,}. {advice}").format(
                limit=MAX_COLUMNS, columns=columns, advice=gettext(_INSTEAD)
            )
        )
    if rows > MAX_ROWS:
        raise UserError(
            gettext("An Excel sheet holds {limit:,} rows under its header; this has more. {advice}").format(
                limit=MAX_ROWS, advice=gettext(_INSTEAD)
            )
        )


def write_xlsx(
    fields: Sequence[Field],
    tables: Iterable[pa.Table],
    out: BinaryIO,
    written: Callable[[int], None] = lambda rows: None,
) -> None:
    """Nothing reaches `out` until every row is known to fit."""
    check_fit(0, len(fields))
    with TemporaryDirectory(prefix="tagloom-") as folder:
        _spool(fields, tables, spool := f"{folder}/rows.arrow")
        book = Workbook(out, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"author": AUTHOR})
        sheet = book.add_worksheet()
        try:
            _fill(book, sheet, fields, _rows(spool, written))
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _fill(book: Any, sheet: Any, fields: Sequence[Field], rows: Iterable[Row]) -> None:
    bold = book.add_format({"bold": True})
    styles = [book.add_format({"num_format": _number_format(field.type)}) for field in fields]
    sheet.freeze_panes(1, 0)
    for at, field in enumerate(fields):
        sheet.set_column(
            at, at, min(max(len(field.name) + 2, 12 if field.type.kind is Kind.DATE else 20), 50)
        )
        _write_text(sheet, 0, at, field.name, bold)
    for row, values in enumerate(rows, 1):
        for at, value in enumerate(values):
            if isinstance(value, str) and len(value) > MAX_CELL_LENGTH:
                raise UserError(
                    gettext(
                        "An Excel cell holds {limit:,} characters; “{name}” has {count:,} in row {row:,}. "
                        "{advice}"
                    ).format(
                        limit=MAX_CELL_LENGTH,
                        name=fields[at].name,
                        count=len(value),
                        row=row,
                        advice=gettext(_INSTEAD),
                    )
                )
            if value is not None:
                _write(sheet, row, at, value, styles[at])
            elif at == 0:
                # Rows of NULLs at the end would otherwise vanish.
                sheet.write_blank(row, at, None, styles[at])


def _spool(fields: Sequence[Field], tables: Iterable[pa.Table], path: str) -> None:
    """Writing cells is slow, so the rows are counted first, and too many are refused at once."""
    schema, count = stored_schema(fields), 0
    with pa.ipc.new_stream(path, schema) as writer:
        for table in tables:
            check_fit(count := count + len(table), len(fields))
            writer.write_table(table.rename_columns(schema.names).cast(schema), _BATCH_ROWS)


def _rows(path: str, written: Callable[[int], None]) -> Iterator[Row]:
    count = 0
    with pa.OSFile(path) as file:
        for batch in pa.ipc.open_stream(file):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
            written(count := count + len(batch))


def _write(sheet: Any, row: int, column: int, value: Value, style: Any) -> None:
    if not _excel_holds(value):
        _write_text(sheet, row, column, value_text(value), style)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value, style)
    else:
        sheet.write_number(row, column, _ExactFloat(value), style)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such text for its own markup and would not escape it.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _excel_holds(value: Value) -> bool:
    match value:
        case str():
            return False
        case float():
            return math.isfinite(value)
        case int():
            return abs(value) < 10**_DIGITS
        case Decimal():
            whole, _, fraction = f"{value:f}".partition(".")
            return len((whole + fraction.rstrip("0")).lstrip("-0")) <= _DIGITS
        case datetime():
            return value.date() >= _FIRST_DAY and value.microsecond % 1000 == 0
        case date():
            return value >= _FIRST_DAY


def _number_format(type: Type) -> str:
    match type.kind:
        case Kind.INTEGER | Kind.DECIMAL:
            # Excel shows at most 30 decimal places.
            return f"0.{'0' * min(type.scale, 30)}".rstrip(".")
        case Kind.DATE:
            return "yyyy-mm-dd"
        case Kind.TIMESTAMP:
            return "yyyy-mm-dd hh:mm:ss"
        case Kind.TEXT:
            return "@"
        case _:
            return "General"
