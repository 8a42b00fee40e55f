import io
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from xlsxwriter import Workbook

from tests.engine.reading.support import load, refusal
from tests.engine.reading.test_archives import zipped
from tests.engine.reading.test_files import DATA, needs_data
from workbench.engine.reading.options import ReadLimits


def book(rows, corner=(0, 0), also=lambda sheet: None, **options):
    """A cell is a value, or a value and its number format."""
    with Workbook(out := io.BytesIO(), {"default_date_format": "yyyy-mm-dd", **options}) as made:
        made.add_worksheet("Cover")
        sheet = made.add_worksheet("Rows")
        for down, row in enumerate(rows, corner[0]):
            for across, cell in enumerate(row, corner[1]):
                value, format = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(down, across, value, format and made.add_format({"num_format": format}))
        also(sheet)
    return out.getvalue()


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet2.xml"]
    return zipped({name: part.replace(old, new) for name, part in parts.items()})


def shared(name, **options):
    return load((DATA / "files" / name).read_bytes(), name, **options)


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_sheet_gives_what_its_csv_would(date_1904):
    rows = [
        ["n", "price", "fine", "zip", "day", "at", "clock", "span", "ok", "id"],
        [1, (4.5, "0.00"), 1e-12, (123, "00000"), date(2024, 3, 10), datetime(2024, 3, 10, 1, 2, 3)],
        [2, (5, "0.00"), 1.234, (10115, "00000"), None, date(2024, 3, 11)],
    ]
    rows[1] += [(time(3, 4), "hh:mm"), (timedelta(hours=36), "[h]:mm"), True, "123456789012345696"]
    text = (
        "n,price,fine,zip,day,at,clock,span,ok,id / "
        "1,4.50,1E-12,00123,2024-03-10,2024-03-10 01:02:03,03:04:00,36:00:00,true,"
        "123456789012345696 / "
        "2,5.00,1.234,10115,,2024-03-11,,,,"
    )
    sheet, csv = load(book(rows, (2, 1), date_1904=date_1904)), load(text)
    assert (sheet.names, sheet.types, sheet.rows) == (csv.names, csv.types, csv.rows)


def test_a_long_number_keeps_its_digits_and_a_wrong_dimension_hides_no_row():
    content = edited(book([["id"], [111], [2]]), b"<v>111</v>", b"<v>9007199254740993</v>")
    assert load(edited(content, b'"A1:A3"', b'"A1"')).values == [9007199254740993, 2]


def test_formulas_give_their_saved_results_and_errors_are_reported():
    def formulas(sheet):
        for row, result in enumerate([0.1 + 0.2, "#DIV/0!", "#N/A"], 1):
            sheet.write_formula(row, 1, "=A1", None, result)

    loaded = load(book([["n", "v"], [1], [2], [3]], also=formulas))
    assert loaded.values == [Decimal("0.3"), None, None]
    assert "#DIV/0! in “v” as NULL: 2 cells (first on line 3)" in loaded.report


def test_number_cells_mean_the_same_whatever_mark_the_text_has():
    assert load(book([["a", "b"], [1.234, "1,5"]])).rows == [(Decimal("1.234"), Decimal("1.5"))]


def test_merged_headings_name_the_columns_under_them():
    def merge(sheet):
        for span, text in (("A1:A2", "id"), ("B1:C1", "Q1"), ("D1:E1", "Q2")):
            sheet.merge_range(span, text)

    loaded = load(book([[], [None, "n", "sum", "n", "sum"], [1, 2, 3, 4, 5]], also=merge))
    assert (loaded.names, len(loaded.rows)) == (["id", "Q1 n", "Q1 sum", "Q2 n", "Q2 sum"], 1)


def test_a_sheet_is_chosen_by_name_or_number():
    content = book([["a"], [1]])
    assert load(content, sheet="rows").rows == load(content, sheet="2").rows == [(1,)]
    assert refusal(load, content, sheet="Other").choices == [("Cover", "Cover"), ("Rows", "Rows")]
    assert "“Cover” is empty" in str(refusal(load, content, sheet="Cover"))


def test_a_cover_sheet_is_passed_over():
    with Workbook(out := io.BytesIO()) as made:
        made.add_worksheet("Read me").write_column(0, 0, ["Sales of the shop", "Exported on 2024-03-10"])
        made.add_worksheet("Rows").write_column(0, 0, ["n", 1])
    loaded = load(out.getvalue())
    assert (loaded.rows, "also has “Read me”" in loaded.report) == ([(1,)], True)


def test_a_far_cell_is_refused_before_the_sheet_is_held_in_memory():
    for cell, message in (("XFD1048576", "16,384 columns"), ("ALL1048576", "Unpacked")):
        content = book([["a"], [1]], also=lambda sheet: sheet.write(cell, 1))  # noqa: B023
        assert message in str(refusal(load, content))


def test_a_far_cell_that_is_spelled_oddly_gets_no_more_memory_than_the_limit():
    content = edited(
        book([["a"], [1]], also=lambda sheet: sheet.write("AZ999999", 1)), b'"AZ999999"', b"'AZ999999'"
    )
    assert "Unpacked" in str(refusal(load, content, limits=ReadLimits(unpacked_bytes=2**20)))


@needs_data
@pytest.mark.parametrize(("sheet", "first"), [(None, "David Bowie"), ("other", "Vera Rubin")])
def test_notes_strewn_above_and_below_a_table_are_skipped(sheet, first):
    loaded = shared("deaths.xlsx", sheet=sheet)
    assert (loaded.names[:2], len(loaded.rows), loaded.rows[0][0]) == (["Name", "Profession"], 10, first)
    assert loaded.types == ["text", "text", "integer", "boolean", "date", "date"]


@needs_data
def test_the_other_public_workbooks_give_their_tables():
    mixed = [row[0] for row in shared("type-me.xlsx", sheet="date_coercion").rows]
    assert mixed == [None, "2016-05-23 00:00:00", "2016-04-28 11:30:00", "TRUE", "cabbage", "4.3", "39448"]
    assert [len(shared("type-me.xlsx", sheet=str(n)).rows) for n in (1, 2, 4)] == [10, 7, 6]
    unnamed, iris = shared("unnamed-duplicated-columns.xlsx"), shared("iris-google-doc.xlsx")
    assert (unnamed.names, len(unnamed.rows)) == (["column_1", "var2", "column_3", "var2_2"], 2)
    assert (len(iris.names), len(iris.rows)) == (5, 150)
