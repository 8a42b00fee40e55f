from datetime import date, datetime
from decimal import Decimal as D

import pyarrow as pa
import pytest

from workbench.engine.arrow import arrow_type
from workbench.engine.fitting import Misfit, fit
from workbench.engine.types import Type, can_fit

DAY, MIDNIGHT, NOON = date(2024, 3, 1), datetime(2024, 3, 1), datetime(2024, 3, 1, 12)


def fitted(source, target, *values):
    column = pa.chunked_array([[None], values], arrow_type(Type.parse(source)))
    result = fit(column, Type.parse(target))
    assert result.type == arrow_type(Type.parse(target))
    return result.to_pylist()[1:]


@pytest.mark.parametrize(
    ("source", "value", "target", "result"),
    [
        ("float", 1e15, "integer", 10**15),
        ("float", -0.0, "integer", 0),
        ("float", 0.1, "decimal(4,2)", D("0.1")),
        ("decimal(38,16)", D(2**72 - 1), "decimal(38,2)", 2**72 - 1),
        ("decimal(38,16)", D("100.5"), "decimal(4,1)", D("100.5")),
        ("decimal(38,38)", D("1e-20"), "decimal(20,20)", D("1e-20")),
        ("decimal(4,2)", D(10), "integer", 10),
        ("integer", 2**53, "float", 2**53),
        ("date", DAY, "timestamp", MIDNIGHT),
        ("timestamp", MIDNIGHT, "date", DAY),
        ("decimal(12,10)", D("1e-10"), "text", "0.0000000001"),
        ("boolean", True, "text", "true"),
        ("timestamp", NOON, "text", "2024-03-01T12:00:00"),
        ("text", "9007199254740993", "integer", 9007199254740993),
        ("text", "100.00", "integer", 100),
        ("text", "-0.5", "decimal(4,2)", D("-0.5")),
        ("text", "1e+20", "float", 1e20),
        ("text", "True", "boolean", True),
        ("text", "2024-03-01", "date", DAY),
        ("text", "2024-03-01 12:00:00", "timestamp", NOON),
    ],
)
def test_a_value_keeps_its_meaning_in_another_type(source, value, target, result):
    assert fitted(source, target, value, None) == [result, None]
    assert can_fit(Type.parse(source), Type.parse(target))


@pytest.mark.parametrize(
    ("source", "target", "good", "misfits"),
    [
        ("float", "integer", 1.0, [0.5, 1e19, 1e300, 1e-300, float("inf"), float("nan")]),
        ("integer", "decimal(4,2)", 99, [100]),
        ("integer", "float", 1, [2**53 + 1]),
        ("decimal(38,2)", "integer", D(1), [D("0.50"), D(f"{2**63}.00")]),
        ("text", "integer", "7", ["007", "+7", " 7", "", "7.5", "1e3", "0x10", "9" * 19, "9" * 99]),
        ("text", "float", "7", ["007", "nan", "1e999", "1e-999", "9007199254740993"]),
        ("text", "boolean", "true", ["1", "yes"]),
        ("text", "date", "2024-03-01", ["2024-02-30", "2024-03-01 12:00", "0000-01-01", "01/03/2024"]),
        ("text", "timestamp", "2024-03-01", ["2024-03-01T12:00:00+08:00", "2024-03-01 12:00:00.1234567"]),
    ],
)
def test_the_first_value_that_would_change_is_named(source, target, good, misfits):
    for at, value in enumerate(misfits):
        with pytest.raises(Misfit) as raised:
            fitted(source, target, good, None, *misfits[at:], good)
        assert str(raised.value) == (f"“{value}”" if source == "text" else str(value))


def test_a_time_of_day_does_not_fit_a_date():
    with pytest.raises(Misfit, match="2024-03-01T12:00:00"):
        fitted("timestamp", "date", MIDNIGHT, NOON)


@pytest.mark.parametrize(
    ("source", "value", "target"),
    [
        ("integer", 1, "date"),
        ("integer", 1, "boolean"),
        ("float", 1.0, "timestamp"),
        ("boolean", True, "integer"),
        ("date", DAY, "float"),
    ],
)
def test_between_unrelated_types_only_null_fits(source, value, target):
    assert not can_fit(Type.parse(source), Type.parse(target))
    assert fitted(source, target, None) == [None]
    with pytest.raises(Misfit):
        fitted(source, target, value)
