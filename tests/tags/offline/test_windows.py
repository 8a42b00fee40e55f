from datetime import date

import pytest

from scheduling.calendars.national import find_national
from tags.offline.windows import Days, days_of, describe, union
from tests.tags.offline.support import logic_of, metric
from workbench.engine.errors import Invalid

SUNDAY = date(2024, 3, 10)


def window(written):
    return logic_of(metric(window=written)).metrics[0].window


def march(first, last):
    return Days(first and date(2024, 3, first), date(2024, 3, last))


@pytest.mark.parametrize(
    ("written", "days", "description"),
    [
        (1, march(10, 10), "Previous 1 day"),
        (7, march(4, 10), "Previous 7 days"),
        ("all", march(None, 10), "All history"),
        ({"from": 9, "to": 2}, march(1, 8), "From 9 to 2 days back"),
        ({"this": "week"}, march(4, 10), "This week"),
        ({"this": "quarter"}, Days(date(2024, 1, 1), SUNDAY), "This quarter"),
        ({"previous": "week"}, Days(date(2024, 2, 26), date(2024, 3, 3)), "Previous week"),
        ({"previous": "month"}, Days(date(2024, 2, 1), date(2024, 2, 29)), "Previous month"),
        ({"previous": "quarter"}, Days(date(2023, 10, 1), date(2023, 12, 31)), "Previous quarter"),
        ({"previous": "year"}, Days(date(2023, 1, 1), date(2023, 12, 31)), "Previous year"),
    ],
)
def test_a_window_covers_the_days_that_it_describes(written, days, description):
    assert (days_of(window(written), SUNDAY, find_national), describe(window(written))) == (
        [days],
        description,
    )


@pytest.mark.parametrize(
    "written", [0, True, "week", {"from": 1, "to": 2}, {"from": 1, "to": -1}, {"this": "day"}]
)
def test_anything_else_is_refused_at_the_window(written):
    with pytest.raises(Invalid) as refusal:
        window(written)
    assert refusal.value.findings[0].place[:3] == ("metrics", 0, "window")


def test_a_union_joins_windows_that_touch_and_keeps_gaps():
    assert union([march(9, 10), march(1, 4), march(2, 3), march(5, 7)]) == [march(1, 7), march(9, 10)]
    assert union([march(1, 4), march(None, 10)]) == [march(None, 10)]
