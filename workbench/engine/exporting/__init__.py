"""Writes rows as a file for people and other programs."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

import pyarrow as pa

from workbench.engine.errors import UserError
from workbench.engine.exporting.csv import write_csv
from workbench.engine.exporting.parquet import write_parquet
from workbench.engine.exporting.xlsx import write_xlsx
from workbench.engine.types import Field
from workbench.engine.words import gettext

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}


def export(
    format: str,
    fields: Sequence[Field],
    tables: Iterable[pa.Table],
    out: BinaryIO,
    raw: bool = False,
    *,
    bom: bool = False,
    written: Callable[[int], None] = lambda rows: None,
) -> None:
    """`out` need not be seekable, and is left open. `raw` leaves out CSV's guard against formulas.

    Without `bom`, Excel takes CSV for a local code page. `written` hears how many rows are done.
    """
    match format:
        case "csv":
            out.write(codecs.BOM_UTF8 * bom)
            write_csv(fields, _counted(tables, written), out, raw)
        case "xlsx":
            write_xlsx(fields, tables, out, written)
        case "parquet":
            write_parquet(fields, _counted(tables, written), out)
        case _:
            raise UserError(
                gettext("“{format}” is not an export format. Use one of {formats}.").format(
                    format=format, formats=", ".join(FORMATS)
                )
            )


def _counted(tables: Iterable[pa.Table], written: Callable[[int], None]) -> Iterator[pa.Table]:
    rows = 0
    for table in tables:
        yield table
        written(rows := rows + len(table))
