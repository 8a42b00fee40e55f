from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from scheduling.calendars.days import Day
from scheduling.calendars.national import all_national, find_national
from workbench.engine.errors import UserError

WORKDAY, WEEKEND = Day(True, False), Day(False, False)


@pytest.mark.parametrize(
    ("code", "day", "expected"),
    [
        ("CN", "2024-02-04", WORKDAY),
        ("CN", "2024-02-03", WEEKEND),
        ("CN", "2011-12-31", WORKDAY),
        ("CN", "2024-10-01", Day(False, True, "National Day")),
        ("GB", "2024-04-01", Day(False, True, "Easter Monday")),
        ("GB", "2024-01-02", WORKDAY),
        ("GB-SCT", "2024-01-02", Day(False, True, "New Year Holiday")),
        ("GB-SCT", "2024-04-01", WORKDAY),
        ("US", "2021-12-31", Day(False, True, "New Year's Day (observed)")),
    ],
)
def test_known_dates(code, day, expected):
    assert find_national(code).day(date.fromisoformat(day)) == expected


def test_labels_are_english_whatever_the_locale(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "th")
    assert find_national("CN").day(date(2009, 10, 1)).label == "National Day"
    assert find_national("GB").day(date(1999, 12, 25)).label == "Christmas Day"


@pytest.mark.parametrize(
    ("code", "year"), [("CN", 2000), ("CN", 2060), ("GB", 1800), ("US", 2101), ("IN", 2036)]
)
def test_a_date_that_is_not_covered_is_an_error(code, year):
    with pytest.raises(UserError, match=f"“{code}” does not cover {year}-06-01"):
        find_national(code).day(date(year, 6, 1))


def test_every_year_that_china_covers_has_its_make_up_days():
    china = find_national("CN")
    days = (china.first_day + timedelta(at) for at in range((china.last_day - china.first_day).days))
    made_up = {day.year for day in days if day.isoweekday() > 5 and china.day(day).workday}
    assert made_up == set(range(2001, china.last_day.year + 1))


@pytest.mark.parametrize("code", ["", "XX", "gb", "GB-", "GB-XYZ", "NYSE"])
def test_an_unknown_code_is_named(code):
    with pytest.raises(UserError, match=f"no calendar “{code}”"):
        find_national(code)


@pytest.mark.filterwarnings("error")
def test_every_country_answers_for_both_ends_of_its_coverage():
    for calendar in all_national():
        if "-" not in calendar.code:
            assert isinstance(calendar.day(calendar.first_day), Day)
            assert isinstance(calendar.day(calendar.last_day), Day)


def test_threads_that_ask_about_new_years_at_once_all_get_them():
    days = [date(year, 12, 25) for year in range(2030, 2070) for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        assert all(day.holiday for day in pool.map(find_national("GB-NIR").day, days))
