from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from tests.engine.support import stored_values
from workbench.engine.profiles import Bar, Profile, profile, suggest
from workbench.engine.types import DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, decimal

STEPS = range(30)


@pytest.fixture(autouse=True, params=["small", "large"])
def either_executor(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr("workbench.engine.routing._SLIGHT_ROWS", 0)


def profile_of(folder, type, values):
    return profile(stored_values(folder, type, values), "x")


def test_text_shows_its_twelve_most_frequent_values_with_ties_by_value(tmp_path):
    bars = [Bar("z", "z", 2), *(Bar(letter, letter, 1) for letter in "abcdefghijk")]
    found = profile_of(tmp_path, TEXT, [*"znmlkjihgfedcbaz", None])
    assert found == Profile(17, 1, 15, "a", "z", "top", bars, others=3)


def test_a_few_numbers_are_all_shown_in_order(tmp_path):
    found = profile_of(tmp_path, INTEGER, [19, *range(20)])
    assert (found.shape, [bar.low for bar in found.bars], found.others) == ("top", list(range(20)), 0)


@pytest.mark.parametrize("values", [[], [None, None]])
def test_a_field_without_values_has_no_bars(tmp_path, values):
    assert profile_of(tmp_path, INTEGER, values) == Profile(
        len(values), len(values), 0, None, None, "top", [], 0
    )


@pytest.mark.parametrize(
    ("type", "values", "first"),
    [
        (INTEGER, range(3, 100), Bar(0, 9, 7)),
        (FLOAT, [step / 100 for step in STEPS], Bar(0.0, 0.02, 2)),
        (decimal(5, 2), [Decimal(step) / 4 for step in STEPS], Bar(0, Decimal("0.50"), 2)),
        (
            DATE,
            [date(2024, 1, 15) + timedelta(step * 10) for step in STEPS],
            Bar(date(2024, 1, 1), date(2024, 1, 31), 2),
        ),
        (
            TIMESTAMP,
            [datetime(2024, 3, 10, 9, 5) + timedelta(minutes=step * 20) for step in STEPS],
            Bar(datetime(2024, 3, 10, 9), datetime(2024, 3, 10, 10), 3),
        ),
    ],
)
def test_a_histogram_has_round_edges(tmp_path, type, values, first):
    found = profile_of(tmp_path, type, values)
    assert (found.shape, found.bars[0]) == ("histogram", first)


def test_outliers_go_into_open_ended_bars(tmp_path):
    bars = profile_of(tmp_path, INTEGER, [-80995, *list(range(1, 25)) * 10, 80995]).bars
    assert bars[:3] == [Bar(None, 1, 11), Bar(2, 3, 20), Bar(4, 5, 20)]
    assert bars[-1] == Bar(24, None, 11)


def test_one_dominant_value_does_not_hide_the_others(tmp_path):
    bars = profile_of(tmp_path, INTEGER, [0] * 2000 + list(range(1, 51))).bars
    assert bars[:2] == [Bar(0, 4, 2004), Bar(5, 9, 5)]


@pytest.mark.parametrize(
    ("type", "values"),
    [
        (INTEGER, [end - step for step in STEPS for end in (2**63 - 1, -(2**63) + 30)]),
        (INTEGER, [2**63 - 1 - step for step in STEPS]),
        (decimal(2, 2), [Decimal(step) / 100 for step in range(-99, 100)]),
        (decimal(38, 0), [Decimal(10**38 - 1 - step * 7) for step in STEPS]),
        (decimal(38, 0), [Decimal(10**38 - 1 - step) for step in STEPS] + [Decimal(0)]),
        (FLOAT, [(step - 15) * 1.19e307 for step in STEPS]),
        (FLOAT, [1 + step * 2**-52 for step in STEPS]),
        (FLOAT, [step * 5e-324 for step in STEPS]),
        (DATE, [date.max - timedelta(step) for step in STEPS]),
        (DATE, [date.min + timedelta(step * 125_000) for step in STEPS]),
        (TIMESTAMP, [datetime.max - timedelta(microseconds=step) for step in STEPS]),
    ],
)
def test_every_value_is_counted_in_its_own_bar_even_at_the_ends_of_its_type(tmp_path, type, values):
    def holds(bar, value):
        under = bar.high is None or value < bar.high or (type in (INTEGER, DATE) and value == bar.high)
        return under and (bar.low is None or bar.low <= value)

    bars = profile_of(tmp_path, type, values).bars
    assert len(bars) <= 20
    assert sum(bar.count for bar in bars) == len(values)
    assert [bar.count for bar in bars] == [sum(holds(bar, value) for value in values) for bar in bars]


def test_suggestions_are_the_most_frequent_values_that_contain_the_typed_text(tmp_path):
    countries = stored_values(tmp_path, TEXT, ["Éire", "Zaïre", "Zaïre", "Perú", "péi", "", "", "", None])
    assert suggest(countries, "x", "", limit=2) == [("Zaïre", 2), ("Perú", 1)]
    assert suggest(countries, "x", "éI") == [("péi", 1), ("Éire", 1)]
    assert suggest(countries, "x", "%") == []


def test_typed_text_does_not_narrow_numbers(tmp_path):
    assert suggest(stored_values(tmp_path, INTEGER, [1, 2, 2, None]), "x", "1") == [(2, 2), (1, 1)]
