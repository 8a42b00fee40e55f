import io
import random
from datetime import date, datetime, timedelta
from decimal import Decimal as D

import openpyxl
import pyarrow as pa
import pytest

from tests.engine.reading.support import fields, load, refusal
from workbench.engine.arrow import stored_schema
from workbench.engine.exporting import export, xlsx
from workbench.engine.types import TEXT, Field


class Pipe(io.RawIOBase):
    """Like standard output, it can neither seek nor tell."""

    def __init__(self):
        self.content = b""

    def writable(self):
        return True

    def write(self, data):
        self.content += bytes(data)
        return len(data)


def exported(format, fields, rows, raw=False):
    schema = stored_schema(fields)
    table = pa.table([[row[at] for row in rows] for at in range(len(fields))], schema=schema)
    export(format, fields, [table[:0], table[:1], table[1:]], out := Pipe(), raw)
    assert not out.closed
    return out.content


def sheet(fields, rows):
    return openpyxl.load_workbook(io.BytesIO(exported("xlsx", fields, rows))).active


@pytest.mark.parametrize(
    ("type", "value", "cell"),
    [
        ("integer", 9007199254740993, "9007199254740993"),
        ("decimal(18,2)", D("-4.5"), "-4.50"),
        ("decimal(38,10)", D("1e-10"), "0.0000000001"),
        ("decimal(38,10)", D(0), "0.0000000000"),
        ("float", -0.1, "-0.1"),
        ("boolean", True, "true"),
        ("date", date(987, 3, 1), "0987-03-01"),
        ("timestamp", datetime(2024, 3, 10), "2024-03-10T00:00:00"),
        ("timestamp", datetime(2024, 3, 10, 1, 2, 3, 500_000), "2024-03-10T01:02:03.5"),
        ("text", None, ""),
        ("text", "", '""'),
        ("text", "北京 a;b", "北京 a;b"),
        ("text", 'a,"b"\n', '"a,""b""\n"'),
        ("text", "=2+3", "'=2+3"),
        ("text", " @a", "' @a"),
        ("text", "-2+3", "'-2+3"),
        ("text", "-4.50", "-4.50"),
    ],
)
def test_csv_spells_each_value_plainly(type, value, cell):
    assert exported("csv", fields(n="integer", v=type), [(1, value)]) == f"n,v\n1,{cell}\n".encode()


def test_csv_guards_headers_too_unless_raw():
    formula = [Field("=a,b", TEXT)]
    assert exported("csv", formula, [("+1",)]) == b"\"'=a,b\"\n'+1\n"
    assert exported("csv", formula, [("+1",)], raw=True) == b'"=a,b"\n+1\n'


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("rows", [[], [(None,), (1,), (None,)]])
def test_one_column_reads_back_with_its_nulls(format, rows):
    loaded = load(exported(format, fields(v="integer"), rows))
    assert (loaded.names, loaded.rows) == (["v"], rows)


MAKERS = {
    "integer": lambda r: r.randint(-(2**63), 2**63 - 1) >> r.randrange(64),
    "decimal(18,3)": lambda r: D(r.randint(-9999, 9999)).scaleb(-3),
    "decimal(38,12)": lambda r: D(r.randint(-(10**27), 10**27) >> r.randrange(95)).scaleb(-12),
    "float": lambda r: r.uniform(-1, 1) * 10.0 ** r.randint(-30, 30),
    "text": lambda r: "".join(r.choices("a中=',;\t\"\n\r ", k=r.randrange(6))).strip() or "NA",
    "boolean": lambda r: r.random() < 0.5,
    "date": lambda r: date.fromordinal(r.randint(1, date.max.toordinal())),
    "timestamp": lambda r: (
        datetime(1900, 1, 1) + timedelta(seconds=round(r.uniform(0, 1e10), r.randrange(7)))
    ),
}


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("seed", range(15))
def test_loading_an_export_gives_the_same_rows(format, seed):
    chance = random.Random(seed)
    types = chance.choices(list(MAKERS), k=chance.randint(1, 6))
    columns = fields(**{f"名 {at}": type for at, type in enumerate(types)})
    rows = [
        tuple(MAKERS[type](chance) if chance.random() < 0.8 else None for type in types) for _ in range(40)
    ]
    # In CSV, a row of nothing but separators is a blank line.
    rows = [row for row in rows if row.count(None) < len(row)]
    loaded = load(exported(format, columns, rows, raw=True))
    assert (loaded.names, loaded.rows) == ([field.name for field in columns], rows)


@pytest.mark.parametrize(
    ("type", "value", "kind", "cell"),
    [
        ("text", "=2+3", "s", "=2+3"),
        ("text", "007", "s", "007"),
        ("text", "<r>a & b</r>", "s", "<r>a & b</r>"),
        ("integer", 10**15 - 1, "n", 10**15 - 1),
        ("integer", 9007199254740993, "s", "9007199254740993"),
        ("decimal(38,20)", D("-4.5"), "n", -4.5),
        ("decimal(18,2)", D("12345678901234.56"), "s", "12345678901234.56"),
        ("float", 0.1 + 0.2, "n", 0.1 + 0.2),
        ("float", float("inf"), "s", "inf"),
        ("boolean", False, "b", False),
        ("date", date(2024, 3, 10), "d", datetime(2024, 3, 10)),
        ("date", date(1899, 3, 10), "s", "1899-03-10"),
        ("timestamp", datetime(2024, 3, 10, 1, 2, 3, 500_000), "d", datetime(2024, 3, 10, 1, 2, 3, 500_000)),
        ("timestamp", datetime(2024, 3, 10, 0, 0, 0, 1), "s", "2024-03-10 00:00:00.000001"),
        ("integer", None, "n", None),
    ],
)
def test_xlsx_keeps_each_value_exactly(type, value, kind, cell):
    (header,), (written,) = sheet(fields(v=type), [(value,)]).rows
    assert (header.value, written.data_type, written.value) == ("v", kind, cell)


def test_xlsx_past_excels_limits_is_refused(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    monkeypatch.setattr(xlsx, "MAX_COLUMNS", 1)
    text = fields(v="text")
    assert sheet(text, [("a" * 32_767,)] * 2).max_row == 3
    assert "holds 2 rows" in str(refusal(sheet, text, [("a",)] * 3))
    assert "“v” has 32,768 in row 1" in str(refusal(sheet, text, [("a" * 32_768,)]))
    assert "this has 2" in str(refusal(sheet, fields(a="text", b="text"), []))
