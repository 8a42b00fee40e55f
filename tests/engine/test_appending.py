from datetime import date, datetime
from decimal import Decimal as D

import pyarrow as pa
import pytest

from tests.engine.reading.support import fields, refusal
from workbench.engine.appending import match_fields, widen


def widened(values, type):
    return next(widen([pa.table({"c0": values})], fields(amount=type)))["amount"].to_pylist()


def test_columns_match_whatever_their_order_or_letter_case():
    stored = fields(id="integer", Name="text")
    appending = match_fields(stored, fields(NAME="text", ID="integer"))
    assert (list(appending.fields), appending.order) == (stored, [1, 0])


def test_every_difference_is_named():
    error = str(refusal(match_fields, fields(a="text", b="date"), fields(b="integer", c="text")))
    assert "“a” is missing" in error
    assert "“b” is date in the table, but integer here" in error
    assert "no column “c”" in error


@pytest.mark.parametrize(
    ("stored", "incoming", "result"),
    [
        ("integer", "decimal(18,2)", "decimal(38,2)"),
        ("decimal(10,2)", "decimal(5,1)", "decimal(10,2)"),
        ("decimal(10,2)", "decimal(10,4)", "decimal(18,4)"),
        ("decimal(18,2)", "decimal(18,3)", "decimal(38,3)"),
        ("integer", "float", "float"),
        ("timestamp", "date", "timestamp"),
    ],
)
def test_number_types_grow(stored, incoming, result):
    assert list(match_fields(fields(v=stored), fields(v=incoming)).fields) == fields(v=result)


@pytest.mark.parametrize(
    ("values", "type", "result"),
    [
        ([2**63 - 1, None], "decimal(38,2)", [2**63 - 1, None]),
        ([5], "decimal(4,2)", [5]),
        ([D("0.1"), D("2.675"), None], "float", [0.1, 2.675, None]),
        ([2**53], "float", [2**53]),
        ([D("5.00")], "integer", [5]),
        ([date(2024, 3, 1)], "timestamp", [datetime(2024, 3, 1)]),
    ],
)
def test_widening_keeps_each_value(values, type, result):
    assert widened(values, type) == result


@pytest.mark.parametrize(
    ("values", "type"),
    [
        ([1, 9007199254740993, 2], "float"),
        ([D(1), D("0.12345678901234567891"), D(2)], "float"),
        ([D(1), D(10**37), D(2)], "decimal(38,2)"),
        ([D(1), D("0.125"), D(2)], "decimal(18,2)"),
        ([1.0, 0.125, 2.0], "decimal(18,2)"),
    ],
)
def test_widening_names_a_value_that_would_lose_digits(values, type):
    error = str(refusal(widened, values, type))
    assert "“amount”" in error
    assert f"digit of {values[1]}." in error
