from decimal import Decimal as D

import pytest

from tests.engine.reading.support import column, fields, load, refusal


@pytest.mark.parametrize(
    ("cells", "type", "values"),
    [
        (["1", "-2", "0", ""], "integer", [1, -2, 0, None]),
        (["17850.0", "0.0", "-3.0"], "integer", [17850, 0, -3]),
        (["20240310"], "integer", [20240310]),
        ([str(2**63 - 1), str(-(2**63))], "integer", [2**63 - 1, -(2**63)]),
        (["9007199254740993.0"], "integer", [9007199254740993]),
        (["+5", "−3"], "integer", [5, -3]),
        (["1,234,567", "1,234"], "integer", [1234567, 1234]),
        (["5.00", "6.00"], "decimal(18,2)", [5, 6]),
        (["1", ".5", "-0.125"], "decimal(18,3)", [1, D("0.5"), D("-0.125")]),
        (["12345678901234567.25"], "decimal(38,2)", [D("12345678901234567.25")]),
        (["1.234,50", "7", "1.000"], "decimal(18,2)", [D("1234.5"), 7, 1000]),
        (["1\u00a0234,5"], "decimal(18,1)", [D("1234.5")]),
        (["12,34,567.5", "1'000.5"], "decimal(18,1)", [D("1234567.5"), D("1000.5")]),
        (["(1,204.50)", "3.25-", "-1"], "decimal(18,2)", [D("-1204.5"), D("-3.25"), -1]),
        (["1e3", "0.30000000000000004", "-inf"], "float", [1000, 0.1 + 0.2, float("-inf")]),
        (["1,5E-3"], "float", [0.0015]),
        (["1", "NA", "N/A", "NaN", "NULL"], "integer", [1, None, None, None, None]),
        (["5%", "-12,5 %", "100%", "NA"], "decimal(18,3)", [D("0.05"), D("-0.125"), 1, None]),
        (["$1,234.50", "($5)", "-$0.25", "$-"], "decimal(18,2)", [D("1234.5"), -5, D("-0.25"), 0]),
        (["$1,234", "$5"], "integer", [1234, 5]),
        (["1.234,50 €", "-3 €"], "decimal(18,2)", [D("1234.5"), -3]),
        (["TRUE", "false", ""], "boolean", [True, False, None]),
    ],
)
def test_a_column_takes_the_type_that_loses_nothing(cells, type, values):
    loaded = column(cells)
    assert (loaded.types[1], loaded.values) == (type, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7"],
        ["01.5"],
        [str(2**63)],
        ["1" * 25, "2"],
        ["0." + "1" * 39],
        ["9007199254740993", "1e3"],
        ["0.123456789012345678901", "1e3"],
        ["12E345"],
        ["1e-400"],
        ["+4915112345678", "4915112345679"],
        ["1,23,4"],
        ["1.5", "2,5"],
        ["12%", "$5"],
        ["€5", "$5"],
        ["5%", "5"],
        ["$007"],
        ["NA", "NULL"],
        ["true", "NA"],
    ],
)
def test_a_column_is_text_where_any_other_type_would_lose_something(cells):
    loaded = column(cells)
    assert (loaded.types[1], loaded.values) == ("text", cells)


def test_a_leading_zero_keeps_two_customers_apart():
    assert load("id,amt / 007,5 / 7,6").rows == [("007", 5), ("7", 6)]


def test_na_stays_text_in_a_text_column_unless_the_user_says_so():
    content = "id,country / 1,NA / 2, / 3,DE"
    assert load(content).values == ["NA", None, "DE"]
    assert load(content, nulls=["NA"]).values == [None, None, "DE"]


def test_a_late_fraction_is_not_rounded():
    assert sum(load("n" + " / 1" * 30_000 + " / 2.4").values) == D("30002.4")


def test_the_report_names_the_value_that_made_a_column_text():
    assert "“v” is text because of “two” on line 3." in column(["1", "two"]).report


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", D("1.234"), 1234), ("1,234", 1234, D("1.234"))]
)
def test_an_unclear_decimal_mark_is_asked_for(cell, point, comma):
    question = refusal(column, ["5", cell])
    assert f"Line 3 has “{cell}”" in str(question)
    assert "--decimal" in str(question)
    answers = [column([cell], **{question.option: value}).values[0] for value, _ in question.choices]
    assert answers == [point, comma]


def test_another_column_shows_the_decimal_mark():
    loaded = load("a;b / 1.234;0,5")
    assert (loaded.rows, loaded.detected["decimal"]) == ([(1234, D("0.5"))], ",")


def test_columns_that_disagree_on_the_decimal_mark_are_asked_about():
    assert refusal(load, "a;b / 1.5;2,5").option == "decimal"
    assert load("a;b / 1.5;2,5", decimal=",").rows == [("1.5", D("2.5"))]


def test_between_commas_a_point_is_the_decimal_mark_but_a_comma_is_unclear():
    assert load("a,b / 1.234,192.168.100.200").rows == [(D("1.234"), "192.168.100.200")]
    assert refusal(load, 'a,b / x,"1,234"').option == "decimal"


@pytest.mark.parametrize(
    ("type", "cells", "values"),
    [
        ("text", ["1", "NA"], ["1", "NA"]),
        ("integer", ["007", "5.00", "1e+05", ".0", "100", "NA"], [7, 5, 100_000, 0, 100, None]),
        ("decimal(4,1)", ["100.50", "20"], [D("100.5"), 20]),
        ("float", ["1", "0.1234567890123456789012"], [1.0, 0.1234567890123456789012]),
        ("boolean", ["true", "NA"], [True, None]),
        ("date", [""], [None]),
    ],
)
def test_the_user_chooses_a_type(type, cells, values):
    loaded = column(cells, types={"V": type})
    assert (loaded.types[1], loaded.values) == (type, values)


@pytest.mark.parametrize(
    ("type", "misfit"),
    [
        ("integer", "x"),
        ("integer", "2.5"),
        ("integer", str(2**63)),
        ("integer", "inf"),
        ("decimal(4,1)", "1000"),
        ("decimal(4,1)", "0.25"),
        ("float", "9007199254740993"),
    ],
)
def test_a_value_that_does_not_fit_the_chosen_type_is_named(type, misfit):
    assert f"Line 3 has “{misfit}” in “v”" in str(refusal(column, ["1", misfit, "2"], types={"v": type}))


def test_a_type_for_an_unknown_column_is_refused():
    assert "no column “w”" in str(refusal(column, ["1"], types={"w": "text"}))


@pytest.mark.parametrize(
    ("stored", "cells", "type", "values"),
    [
        ("text", ["7", "1.50"], "text", ["7", "1.50"]),
        ("date", ["", "NA"], "date", [None, None]),
        ("decimal(18,2)", ["7"], "decimal(18,2)", [7]),
        ("integer", ["7.00"], "integer", [7]),
        ("integer", ["7.5"], "decimal(18,1)", [D("7.5")]),
        ("float", ["7.5"], "float", [7.5]),
    ],
)
def test_appended_text_is_read_as_the_stored_type_or_a_wider_number(stored, cells, type, values):
    loaded = column(cells, existing=fields(V=stored))
    assert (loaded.types[1], loaded.values) == (type, values)


@pytest.mark.parametrize("misfit", ["007", "x", "1" * 20])
def test_a_value_that_the_stored_type_would_change_is_named(misfit):
    error = refusal(column, ["1", misfit], existing=fields(v="integer"))
    assert f"Line 3 has “{misfit}” in “v”" in str(error)
