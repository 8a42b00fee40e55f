from datetime import date
from decimal import Decimal

import pytest

from workbench.engine.conditions import Op, check_depth, parse_condition
from workbench.engine.errors import Invalid, UserError
from workbench.engine.types import BOOLEAN, DATE, INTEGER, TEXT

EMPTY = {"field": "x", "op": "empty"}


def nested(depth):
    return {"all": [nested(depth - 1)]} if depth else EMPTY


def test_a_condition_dumps_as_it_was_written():
    written = {"any": [EMPTY, {"all": [{"field": "x", "op": "in", "value": [9007199254740993, "a", False]}]}]}
    assert parse_condition(written).dump() == written


def test_dates_and_decimals_are_kept_as_exact_text():
    condition = parse_condition({"field": "x", "op": "in", "value": [date(2024, 3, 10), Decimal("0.10")]})
    assert condition.value == ["2024-03-10", "0.10"]


@pytest.mark.parametrize(
    ("op", "value", "message"),
    [
        ("empty", 1, "takes no value"),
        ("eq", None, "Enter a value"),
        ("eq", [1], "not a list"),
        ("between", [1], "both its ends"),
        ("in", [], "one or more"),
        ("in", [1, None], "To match NULL"),
        ("eq", {"a": 1}, "A value is a number"),
    ],
)
def test_a_value_of_the_wrong_shape_is_refused_at_its_place(op, value, message):
    with pytest.raises(Invalid, match=message) as refusal:
        parse_condition({"any": [EMPTY, {"field": "x", "op": op, "value": value}]})
    assert refusal.value.findings[0].place[:3] == ("condition", "any", 1)


def test_nesting_has_a_limit():
    check_depth(nested(10), 10)
    with pytest.raises(UserError, match="at most 10 levels"):
        check_depth(nested(11), 10)


def test_operators_are_offered_and_worded_by_type():
    assert {op for op in Op if op.accepts(BOOLEAN)} == {"eq", "ne", "in", "not_in", "empty", "not_empty"}
    assert (Op.CONTAINS.accepts(TEXT), Op.CONTAINS.accepts(INTEGER)) == (True, False)
    assert (Op.GT.label(DATE), Op.GT.label(INTEGER)) == ("Later than", "Greater than")
