from decimal import Decimal

import pytest

from tests.engine.random_plans import POOLS
from workbench.engine.errors import UserError
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TIMESTAMP, decimal
from workbench.engine.values import parse_value, value_text


@pytest.mark.parametrize("type", POOLS, ids=str)
def test_a_value_reads_back_from_its_text(type):
    assert [parse_value(value_text(value), type) for value in POOLS[type]] == POOLS[type]


def test_a_decimal_is_spelled_without_an_exponent():
    assert value_text(Decimal("1E-10")) == "0.0000000001"


def test_a_number_may_be_written_in_any_way_that_loses_nothing():
    assert [parse_value(text, INTEGER) for text in ("17850.0", " 1e3 ", "+7")] == [17850, 1000, 7]


@pytest.mark.parametrize(
    ("text", "type", "message"),
    [
        ("1.5", INTEGER, "does not fit"),
        (str(2**63), INTEGER, "does not fit"),
        ("1.005", decimal(5, 2), "does not fit"),
        ("1000", decimal(5, 2), "does not fit"),
        ("1,000", INTEGER, "without grouping"),
        ("NaN", FLOAT, "not a number"),
        ("1e999", FLOAT, "too large"),
        ("yes", BOOLEAN, "not true or false"),
        ("10/03/2024", DATE, "not a date"),
        ("noon", TIMESTAMP, "not a time"),
        ("2024-03-10 12:00+08:00", TIMESTAMP, "without an offset"),
    ],
)
def test_what_does_not_fit_its_type_is_refused(text, type, message):
    with pytest.raises(UserError, match=message):
        parse_value(text, type)
