from datetime import date, datetime

import pytest

from tests.engine.reading.support import column, fields, refusal


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25",
        "2024/3/25",
        "2024.03.25",
        "2024年3月25日",
        "25/03/2024",
        "3/25/2024",
        "25.03.24",
        "25-Mar-24",
        "25 MARCH 2024",
        "Mar 25, 2024",
        "Monday, March 25th, 2024",
    ],
)
def test_the_usual_spellings_are_dates(cell):
    assert column([cell, "NA"]).values == [date(2024, 3, 25), None]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-25 14:05", datetime(2024, 3, 25, 14, 5)),
        ("2024-03-25T14:05:06.5", datetime(2024, 3, 25, 14, 5, 6, 500_000)),
        ("2024-03-25 14:05:06.123456000", datetime(2024, 3, 25, 14, 5, 6, 123_456)),
        ("3/25/2024 2:05 PM", datetime(2024, 3, 25, 14, 5)),
        ("3/25/2024 12:05:00 am", datetime(2024, 3, 25, 0, 5)),
        ("9999-12-31 00:00:00", datetime(9999, 12, 31)),
    ],
)
def test_a_date_with_a_time_is_a_timestamp(cell, moment):
    loaded = column([cell])
    assert (loaded.values, loaded.converted_times) == ([moment], False)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-30"],
        ["0000-01-01"],
        ["2024-03-25 24:30:00"],
        ["2024-03-25 14:05:06.123456789"],
        ["2024-03-25 09:00-10:00"],
        ["25/03/2024", "03/25/2024"],
        ["2024-03-25", "25/03/2024"],
        ["1.2.10"],
    ],
)
def test_a_column_without_one_exact_format_is_text(cells):
    assert column(cells).values == cells


def test_one_value_shows_the_order_for_the_whole_column():
    assert column(["04/02/2024", "25/02/2024"]).values == [date(2024, 2, 4), date(2024, 2, 25)]


def test_an_unclear_order_is_asked_for():
    cells = ["01/01/2024", "04/02/2024 10:00"]
    question = refusal(column, cells)
    assert "Line 3 has “04/02/2024 10:00”" in str(question)
    assert "--date-format" in str(question)
    months = [column(cells, **{question.option: value}).values[1].month for value, _ in question.choices]
    assert months == [2, 4]


def test_nothing_is_asked_where_both_orders_agree():
    assert column(["02/02/2024"]).values == [date(2024, 2, 2)]


def test_two_digit_years_from_69_are_in_the_last_century():
    assert [day.year for day in column(["25/02/69", "25/02/68"]).values] == [1969, 2068]


def test_times_with_an_offset_are_converted_to_the_time_zone():
    cells = ["2024-07-01T12:00:00Z", "2024-01-01 20:00:00+08:00", "2024-07-01T07:30-0430", "2024-07-01 12:00"]
    loaded = column(cells, timezone="Europe/London")
    assert [moment.time().isoformat("minutes") for moment in loaded.values] == ["13:00", "12:00"] * 2
    assert loaded.converted_times


def test_the_users_format_comes_before_numbers_and_keeps_fractions():
    assert column(["20240310"], date_format="yyyymmdd").values == [date(2024, 3, 10)]
    loaded = column(["240310 010203.25"], date_format="%y%m%d %H%M%S")
    assert loaded.values == [datetime(2024, 3, 10, 1, 2, 3, 250_000)]


def test_dates_are_never_read_against_the_users_order():
    loaded = column(["02/25/2024"], date_format="dd/mm/yyyy")
    assert loaded.values == ["02/25/2024"]
    assert "No column fits the date format dd/mm/yyyy." in loaded.report


def test_a_column_that_must_be_dates_takes_packed_ones_and_refuses_to_lose_a_time():
    assert column(["20240310"], types={"v": "date"}).values == [date(2024, 3, 10)]
    assert column(["2024-03-10"], existing=fields(v="timestamp")).values == [datetime(2024, 3, 10)]
    error = refusal(column, ["2024-03-10 00:00:00", "2024-03-10 08:00:00"], existing=fields(v="date"))
    assert "Line 3 has “2024-03-10 08:00:00”" in str(error)
