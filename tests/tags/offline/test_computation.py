from datetime import date, datetime, time, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scheduling.calendars.national import find_national
from tags.offline.computation import compute, latest_day, preview
from tags.offline.logic import DateField
from tags.offline.windows import days_of
from tests.engine.model import summarise
from tests.engine.support import on_both_engines, seeded, stored
from tests.tags.offline.support import logic_of, metric
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.errors import Invalid, UserError
from workbench.engine.macros import Macros
from workbench.engine.plan import BASIC_FUNCTIONS
from workbench.engine.types import DATE, INTEGER, TEXT, TIMESTAMP

BUSINESS_DATE = date(2024, 3, 10)
MACROS = Macros(BUSINESS_DATE)
POSITIVE = {"field": "amount", "op": "gt", "value": 0}
PACKED = {"field": "day", "format": "yyyymmdd"}


def march(day):
    return date(2024, 3, day)


def events(folder, *files, day=DATE):
    return stored(folder, {"id": TEXT, "day": day, "amount": INTEGER}, *files)


def rows_of(computed):
    return [tuple(row.values()) for row in computed.table.to_pylist()]


@on_both_engines
class TestWindows:
    def test_seven_days_end_on_the_business_date(self, tmp_path, engine):
        source = events(tmp_path, [("a", march(day), 1) for day in range(1, 12)])
        assert rows_of(compute(logic_of(metric("sum", 7)), source, MACROS, engine)) == [("a", 7)]

    def test_a_day_of_timestamps_runs_from_midnight_to_midnight(self, tmp_path, engine):
        times = [datetime(2024, 3, 10), datetime(2024, 3, 10, 23, 59, 59, 500000), datetime(2024, 3, 11)]
        source = events(tmp_path, [("a", moment, 1) for moment in times], day=TIMESTAMP)
        assert rows_of(compute(logic_of(metric("count", 1)), source, MACROS, engine)) == [("a", 2)]

    def test_an_entity_needs_a_row_in_some_window_and_not_between_them(self, tmp_path, engine):
        source = events(tmp_path, [("late", march(10), 1), ("gap", march(7), 2), ("early", march(2), 3)])
        logic = logic_of(metric("count", 1), metric("sum", {"from": 9, "to": 7}))
        computed = compute(logic, source, MACROS, engine)
        assert rows_of(computed) == [("early", 0, 3), ("late", 1, None)]
        assert computed.notes() == ["2 of the window's 4 days had data."]

    def test_without_a_date_field_metrics_cover_the_whole_table(self, tmp_path, engine):
        source = events(tmp_path, [("a", march(31), 1), ("a", None, 2)])
        computed = compute(logic_of(date=None), source, MACROS, engine)
        assert (rows_of(computed), computed.window_days, computed.notes()) == ([("a", 3)], None, [])


@on_both_engines
class TestBadRows:
    def test_rows_without_an_id_or_a_date_are_left_out_and_counted(self, tmp_path, engine):
        nameless = [(None, "20240310", 2**62), ("", "20240310", 1)] * 600
        source = events(tmp_path, [*nameless, (None, "20240311", 1), ("a", "", 1), ("b", None, 0)], day=TEXT)
        computed = compute(logic_of(date=PACKED, filter=POSITIVE), source, MACROS, engine)
        assert rows_of(computed) == []
        assert computed.notes()[1:] == [
            "Left out 1,200 rows with no entity ID.",
            "Left out 1 row with no date.",
        ]

    def test_a_date_that_does_not_fit_fails_unless_the_filter_leaves_it_out(self, tmp_path, engine):
        source = events(tmp_path, [("a", 20240310, 1)], [("a", 20240230, 0)], day=INTEGER)
        with pytest.raises(
            UserError, match="“20240230” in the field “day” is not a date in the format yyyymmdd"
        ):
            compute(logic_of(date=PACKED), source, MACROS, engine)
        assert rows_of(compute(logic_of(date=PACKED, filter=POSITIVE), source, MACROS, engine)) == [("a", 1)]


def test_logic_that_no_longer_fits_its_source_is_refused(tmp_path):
    with pytest.raises(Invalid, match=r"metrics\[0\].field: There is no field “cost”"):
        compute(logic_of(metric(field="cost")), events(tmp_path), MACROS, Engine.PANDAS)


def test_all_history_without_data_says_so(tmp_path):
    computed = compute(logic_of(), events(tmp_path, [("a", march(11), 1)]), MACROS, Engine.PANDAS)
    assert computed.notes() == ["No day up to the business date had data."]


@pytest.mark.parametrize(("limit", "shown"), [(1, "a"), (2, "ab"), (3, "abc"), (5, "abc")])
def test_a_preview_has_the_first_rows_and_the_true_total(tmp_path, limit, shown):
    computed = preview(logic_of(), events(tmp_path, [(id, march(1), 1) for id in "cabc"]), MACROS, limit)
    assert (computed.table["id"].to_pylist(), computed.rows) == (list(shown), 3)


def test_the_latest_day_is_the_last_with_data_up_to_a_limit(tmp_path):
    source = events(
        tmp_path, [("a", day, 1) for day in ("20240301", "20240305", "soon", "20240311")], day=TEXT
    )
    assert latest_day(source, DateField(**PACKED), march(10)) == march(5)
    assert latest_day(source, DateField(**PACKED), date(2024, 2, 1)) is None


SPELLINGS = [
    (DATE, None, lambda day: day),
    (TIMESTAMP, None, lambda day: datetime.combine(day, time.max)),
    (INTEGER, "yyyymmdd", lambda day: int(f"{day:%Y%m%d}")),
    (TEXT, "dd/mm/yyyy", lambda day: f"{day.day}/{day.month}/{day.year}"),
]
WINDOWS = [1, 7, 15, "all", {"from": 12, "to": 9}, {"this": "month"}, {"previous": "week"}]


def random_file(random):
    days = [BUSINESS_DATE - timedelta(random.randint(-2, 20)) for _ in range(random.choice([1, 1, 8]))]
    pools = (["a", "b", "c", "d", "", None], [*days * 4, None], [-1, 1, 2, 5, None])
    return [tuple(map(random.choice, pools)) for _ in range(random.randint(0, 15))]


def modelled(logic, rows):
    windows = [days_of(each.window, BUSINESS_DATE, find_national)[0] for each in logic.metrics]

    def covered(day):
        return day is not None and any(day in days for days in windows)

    def value(entity, function, days):
        amounts = [amount for id, day, amount in counted if id == entity and day in days]
        return summarise(function, [amount for amount in amounts if amount is not None])

    wanted = [(id, day, amount) for id, day, amount in rows if not logic.filter or (amount or 0) > 0]
    counted = [(id, day, amount) for id, day, amount in wanted if covered(day)]
    table = [
        (entity, *(value(entity, m.function, days) for m, days in zip(logic.metrics, windows, strict=True)))
        for entity in sorted({id for id, _, _ in counted if id})
    ]
    seen = {day for _, day, _ in rows if covered(day)}
    return table, sum(not id for id, _, _ in counted), sum(not day for _, day, _ in wanted), len(seen)


@seeded(10)
@given(st.integers(0, 2**32).map(Random))
def test_both_engines_agree_with_a_plain_model(tmp_path, random):
    type, format, spell = random.choice(SPELLINGS)
    files = [random_file(random) for _ in range(4)]
    source = events(tmp_path, *([(id, day and spell(day), n) for id, day, n in f] for f in files), day=type)
    metrics = [metric(function, random.choice(WINDOWS)) for function in random.sample(BASIC_FUNCTIONS, 3)]
    logic = logic_of(
        *metrics, date={"field": "day", "format": format}, filter=random.choice([None, POSITIVE])
    )
    expected = modelled(logic, [row for file in files for row in file])
    for engine in LOCAL_ENGINES:
        computed = compute(logic, source, MACROS, engine)
        assert (rows_of(computed), computed.no_entity, computed.no_date, computed.days_with_data) == expected
