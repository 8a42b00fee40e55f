"""One table, as Excel saves it in a workbook and in a CSV file."""

import io
from datetime import datetime

import pyarrow as pa
import pytest

from tests.engine.reading.support import fields, load, refusal
from tests.engine.reading.test_sheets import book, edited
from workbench.engine.exporting.xlsx import write_xlsx
from workbench.engine.reading.options import ReadLimits

MIDNIGHT = datetime(2024, 3, 10)
PAIRS = {
    "percent": ([(0.5, "0%"), (1, "0%")], ["50%", "100%"]),
    "finer percent": ([(0.05, "0.00%"), (-0.125, "0.00%")], ["5.00%", "-12.50%"]),
    "money": ([(n, "$#,##0.00_);($#,##0.00)") for n in (1234.5, -2)], ['"$1,234.50 "', "($2.00)"]),
    "error among numbers": ([1, "#N/A", "#DIV/0!"], ["1", "#N/A", "#DIV/0!"]),
    "error among text": (["a", "#N/A", "#REF!"], ["a", "#N/A", "#REF!"]),
    "error among booleans": ([True, "#N/A"], ["TRUE", "#N/A"]),
    "midnight": ([(MIDNIGHT, "yyyy-mm-dd hh:mm")], ["2024-03-10 00:00"]),
    "noise": ([111, 0.5], ["0.3", "0.5"]),
    "tiny": ([1.5e-12, 2], ["1.5E-12", "2"]),
    "huge": ([1e20, 5.97e44], ["1E+20", "5.97E+44"]),
    "scientific": ([(123000, "0.00E+00"), (2e16, "0.00E+00")], ["1.23E+05", "2.00E+16"]),
    "booleans among text": ([True, "true", "maybe"], ["TRUE", "true", "maybe"]),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_both_give_the_same_rows(pair):
    cells, texts = PAIRS[pair]

    def errors(sheet):
        for row, cell in enumerate(cells, 3):
            if str(cell).startswith("#"):
                sheet.write_formula(row, 2, "=A1", None, cell)

    content = book([["n", "v"], *enumerate(cells)], (2, 1), errors)
    if pair == "noise":
        content = edited(content, b"<v>111</v>", b"<v>0.30000000000000004</v>")
    sheet, csv = load(content), load(" / ".join(["n,v", *(f"{n},{v}" for n, v in enumerate(texts))]))
    assert (sheet.types, sheet.rows) == (csv.types, csv.rows)


def test_no_value_of_an_export_is_changed():
    rows = [
        (0.1 + 0.2, MIDNIGHT, "5%", "1", "true", "2024-03-10 00:00:00"),
        (1e20, MIDNIGHT, "6%", "#N/A", "TRUE", None),
    ]
    columns = fields(f="float", at="timestamp", a="text", b="text", c="text", d="text")
    table = pa.table(list(map(list, zip(*rows, strict=True))), [each.name for each in columns])
    write_xlsx(columns, [table], out := io.BytesIO())
    assert load(out.getvalue()).rows == rows


def test_a_workbook_has_a_lower_limit_than_other_files():
    wide = book([["a"], [1]], also=lambda sheet: sheet.write("Z1000000", 1))
    assert "limit of 1 GiB. Save the sheet as CSV" in str(refusal(load, wide))
    wordy = edited(book([["a"], [1]]), b"<sheetData>", b"<sheetData>" + b" " * 2**20)
    assert "limit of 1 MiB" in str(refusal(load, wordy, limits=ReadLimits(workbook_bytes=2**20)))
