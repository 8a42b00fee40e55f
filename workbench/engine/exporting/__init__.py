"""Writes rows as a file for people and other programs."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import pyarrow as pa

from workbench.engine.errors import UserError
from workbench.engine.exporting.csv import write_csv
from workbench.engine.exporting.parquet import write_parquet
from workbench.engine.exporting.xlsx import write_xlsx
from workbench.engine.types import Field

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}


def export(
    format: str, fields: Sequence[Field], tables: Iterable[pa.Table], out: BinaryIO, raw: bool = False
) -> None:
    """`out` need not be seekable, and is left open. `raw` leaves out CSV's guard against formulas."""
    match format:
        case "csv":
            write_csv(fields, tables, out, raw)
        case "xlsx":
            write_xlsx(fields, tables, out)
        case "parquet":
            write_parquet(fields, tables, out)
        case _:
            raise UserError(f"“{format}” is not an export format. Use one of {', '.join(FORMATS)}.")
