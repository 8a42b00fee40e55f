from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.engine.support import on_both_engines, stored_values
from workbench.engine.conditions import parse_condition
from workbench.engine.errors import Invalid
from workbench.engine.execution import rows
from workbench.engine.macros import Macros
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, Field, decimal

MACROS = Macros(date(2024, 3, 10), parameters={"least": "2"})
MONEY = decimal(4, 2)
MIDNIGHT, LATE, NEXT_DAY = (
    datetime(2024, 3, 10),
    datetime(2024, 3, 10, 23, 59, 59, 500000),
    datetime(2024, 3, 11),
)
VALUES = {
    TEXT: ["a", "b", "", "a%b", "20240310"],
    INTEGER: [1, 2, 3, 20240310],
    MONEY: [Decimal("0.10"), Decimal("99.99")],
    FLOAT: [0.1, 0.2],
    BOOLEAN: [True, False],
    DATE: [date(2024, 3, 9), date(2024, 3, 10)],
    TIMESTAMP: [MIDNIGHT, LATE, NEXT_DAY],
}


def kept(folder, engine, type, values, condition):
    relation = stored_values(folder, type, values)
    return [
        x for (x,) in rows(relation.where(bind(parse_condition(condition), relation, MACROS)).plan, engine)
    ]


def findings(type, condition, macros=MACROS):
    try:
        bind(parse_condition(condition), Relation.scan([Field("x", type)]), macros)
    except Invalid as invalid:
        return invalid.findings
    return []


def x(op, value=None):
    return {"field": "x", "op": op, "value": value}


@on_both_engines
def test_not_in_leaves_out_null(tmp_path, engine):
    assert kept(tmp_path, engine, TEXT, ["a", "b", None], x("not_in", ["a"])) == ["b"]


@on_both_engines
@pytest.mark.parametrize(
    ("type", "condition", "expected"),
    [
        (TEXT, x("empty"), ["", None]),
        (TEXT, x("not_empty"), ["a", "b", "a%b", "20240310"]),
        (TEXT, x("contains", "%"), ["a%b"]),
        (TEXT, x("not_contains", "b"), ["a", "", "20240310"]),
        (TEXT, {"all": [x("starts_with", "a"), x("ends_with", "b")]}, ["a%b"]),
        (TEXT, x("eq", "${bizdate}"), ["20240310"]),
        (INTEGER, x("eq", "${bizdate}"), [20240310]),
        (DATE, x("eq", "${bizdate}"), [date(2024, 3, 10)]),
        (INTEGER, x("between", ["${least}", 3]), [2, 3]),
        (INTEGER, x("not_between", [2, 3]), [1, 20240310]),
        (INTEGER, {"any": [x("lt", 1.5), x("gt", 3.5), x("eq", 2.5)]}, [1, 20240310]),
        (INTEGER, x("ne", 2.5), VALUES[INTEGER]),
        (INTEGER, x("lt", "1e30"), VALUES[INTEGER]),
        (MONEY, x("in", [0.1, 99.991]), [Decimal("0.10")]),
        (MONEY, x("ge", 100), []),
        (FLOAT, x("le", 0.1), [0.1]),
        (BOOLEAN, x("ne", True), [False]),
        (TIMESTAMP, x("eq", "2024-03-10"), [MIDNIGHT, LATE]),
        (TIMESTAMP, x("gt", "2024-03-10"), [NEXT_DAY]),
        (TIMESTAMP, x("between", ["2024-03-10 12:00", "2024-03-10"]), [LATE]),
        (TIMESTAMP, x("ge", "$[yyyyMMddHHmmss-1/24]"), [LATE, NEXT_DAY]),
    ],
)
def test_a_condition_keeps_the_rows_that_it_describes(tmp_path, engine, type, condition, expected):
    assert kept(tmp_path, engine, type, [*VALUES[type], None], condition) == expected


@pytest.mark.parametrize(
    ("type", "condition", "message"),
    [
        (INTEGER, x("eq", "one"), "is not a number"),
        (INTEGER, x("contains", "1"), "does not apply"),
        (INTEGER, x("between", [3, 1]), "past its end"),
        (DATE, x("eq", "2024-02-30"), "is not a date"),
        (TEXT, x("eq", "${region}"), "has no value"),
        (TEXT, x("contains", "\ud83d"), "not valid text"),
        (TEXT, {"field": "X", "op": "empty"}, "Did you mean “x”"),
    ],
)
def test_a_test_that_does_not_fit_is_reported_at_its_place(type, condition, message):
    [finding] = findings(type, {"all": [x("empty"), {"any": [condition]}]})
    assert finding.place == ("all", 1, "any", 0)
    assert message in finding.message


def test_a_parameter_needs_no_value_until_the_run():
    assert findings(INTEGER, x("eq", "${least}"), Macros(date(2024, 3, 10), parameters=None)) == []
