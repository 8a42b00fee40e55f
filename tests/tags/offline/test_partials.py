import os
import shutil
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tags.offline.computation import Partials, compute
from tests.engine.support import seeded, stored
from tests.tags.offline.support import logic_of, metric
from tests.tags.offline.test_computation import BUSINESS_DATE, POSITIVE, SPELLINGS, WINDOWS, modelled, rows_of
from workbench.engine.daily import answering, slices
from workbench.engine.daily.cache import Cache
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.expressions import Compare
from workbench.engine.failures import Overflow
from workbench.engine.macros import Macros
from workbench.engine.plan import BASIC_FUNCTIONS, Scan
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, decimal
from workbench.engine.withholding import Withheld

WEEK = logic_of(metric("sum", 7), metric("count", 2))


@pytest.fixture(autouse=True)
def small_tables_pay(monkeypatch):
    monkeypatch.setattr(answering, "LEAST_ROWS", 1)
    monkeypatch.setattr(slices, "SLICE_GROUPS", 2)


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "partials", 2**30)


def ago(days):
    return BUSINESS_DATE - timedelta(days)


def table(folder, *files, id=TEXT, day=DATE, amount=INTEGER):
    return stored(folder, {"id": id, "day": day, "amount": amount}, *files, group_rows=8)


def daily(days, amount=1):
    return [[("a", ago(back), amount), ("b", ago(back), amount)] for back in reversed(days)]


def run(cache, source, logic=WEEK, back=0, until=None):
    return compute(logic, source, Macros(ago(back)), Engine.PANDAS, partials=Partials(cache, 1, until))


def test_the_next_night_reads_only_the_new_day(tmp_path, cache):
    source = table(tmp_path, *daily(range(9)))
    assert run(cache, source, back=1).reused_days == 0
    computed = run(cache, source)
    assert (computed.reused_days, rows_of(computed)) == (6, [("a", 7, 2), ("b", 7, 2)])


def test_days_that_are_written_anew_are_recognised_unless_a_row_changed(tmp_path, cache):
    run(cache, table(tmp_path, *daily(range(7))))
    computed = run(cache, table(tmp_path, *daily(range(1, 7)), *daily([0], amount=5)))
    assert (computed.reused_days, rows_of(computed)) == (6, [("a", 11, 2), ("b", 11, 2)])


def test_late_rows_and_their_new_entities_are_added(tmp_path, cache):
    run(cache, table(tmp_path, *daily(range(7))))
    computed = run(cache, table(tmp_path, *daily(range(7)), [("aa", ago(3), 9), ("b", ago(3), 2)]))
    assert (computed.reused_days, rows_of(computed)) == (6, [("a", 7, 2), ("aa", 9, 0), ("b", 9, 2)])


def test_rows_that_are_there_twice_count_twice(tmp_path, cache):
    assert rows_of(run(cache, table(tmp_path, *daily([0, 1]), *daily([0, 1])))) == [("a", 4, 4), ("b", 4, 4)]


def test_another_filter_or_grant_has_partials_of_its_own(tmp_path, cache):
    source = table(tmp_path, *daily(range(7)), [("a", ago(0), -3)])
    assert rows_of(run(cache, source)) == [("a", 4, 3), ("b", 7, 2)]
    filtered = logic_of(metric("sum", 7), metric("count", 2), filter=POSITIVE)
    assert rows_of(run(cache, source, filtered)) == [("a", 7, 2), ("b", 7, 2)]
    granted = run(cache, source.where(Compare("eq", source.column("id"), "b")))
    assert (granted.reused_days, rows_of(granted)) == (0, [("b", 7, 2)])


def test_the_first_date_of_a_backfill_prepares_the_others(tmp_path, cache):
    source = table(tmp_path, *daily(range(12)))
    assert [run(cache, source, back=back, until=ago(0)).reused_days for back in (3, 2, 1, 0)] == [0, 7, 7, 7]


def test_a_day_whose_own_sum_overflows_is_still_exact(tmp_path, cache):
    big = 2**63 - 1
    source = table(tmp_path, [("a", ago(1), big)] * 4, [("a", ago(0), -big)] * 3)
    assert rows_of(run(cache, source)) == [("a", big, 7)]
    with pytest.raises(Overflow):
        run(cache, source, back=1)


def test_a_field_that_a_grant_hides_is_refused(tmp_path, cache):
    source = table(tmp_path, *daily(range(7)))
    *shown, (hidden, _) = source.plan.reads
    limited = Relation(Scan(source.plan.files, (*shown, (hidden, Withheld("Not yours.")))), source.names)
    with pytest.raises(UserError, match="Not yours"):
        run(cache, limited)


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 9)], ids=["lost", "cut"])
@pytest.mark.parametrize("which", ["*.arrow", "index.json"])
def test_a_damaged_cache_changes_no_result_and_is_made_again(tmp_path, cache, damage, which):
    source = table(tmp_path, *daily(range(7)))
    expected = rows_of(run(cache, source))
    damage(next(cache.root.rglob(which)))
    results = [run(cache, source) for _ in range(3)]
    assert ([rows_of(each) for each in results], results[-1].reused_days) == ([expected] * 3, 7)


def test_a_stray_file_in_the_cache_fails_no_run(tmp_path, cache):
    cache.root.mkdir()
    (cache.root / ".DS_Store").touch()
    assert run(cache, table(tmp_path, *daily(range(7)))).reused_days == 0


def test_partials_that_do_not_fit_are_not_kept(tmp_path):
    cache, source = Cache(tmp_path / "partials", 1000), table(tmp_path, *daily(range(7)))
    computed = run(cache, source)
    assert (computed.reused_days, rows_of(computed)) == (None, [("a", 7, 2), ("b", 7, 2)])
    assert not list(cache.root.rglob("*.arrow"))


def test_the_cache_drops_what_is_idle_and_then_what_was_used_longest_ago(cache):
    for name, days in {"idle": 9, "older": 2, "newer": 1}.items():
        (folder := cache.root / name).mkdir(parents=True)
        (folder / "file").write_bytes(b"x" * 10)
        os.utime(folder, (moment := folder.stat().st_mtime - days * 86400, moment))
    for room, left in ((100, {"older", "newer"}), (15, {"newer"})):
        Cache(cache.root, room).trim()
        assert {folder.name for folder in cache.root.iterdir()} == left


def test_a_table_in_no_order_of_time_has_no_partials(tmp_path, cache):
    shuffled = table(tmp_path, [("a", ago(back), 1) for back in (0, 30, 3, 20)])
    computed = run(cache, shuffled)
    assert (computed.reused_days, rows_of(computed)) == (None, [("a", 2, 1)])


@pytest.mark.parametrize(
    ("type", "values"),
    [
        (FLOAT, [0.5, -0.0, 0.0, 2.25]),
        (decimal(10, 2), [Decimal("1.10"), Decimal("-7.05")]),
        (decimal(38, 2), [Decimal(10) ** 25, Decimal("0.01")]),
        (TEXT, ["", "é", "b" * 80]),
        (BOOLEAN, [True, False]),
        (DATE, [date(1969, 1, 1), date(2024, 1, 1)]),
    ],
    ids=str,
)
def test_every_type_gives_what_the_plan_gives(tmp_path, cache, type, values):
    random = Random(0)
    files = [
        [(random.choice([-1, 2**60]), ago(b), random.choice([*values, None])) for _ in range(16)]
        for b in (2, 1, 0)
    ]
    source = table(tmp_path, *files, id=INTEGER, amount=type)
    for functions in (set(BASIC_FUNCTIONS), set(BASIC_FUNCTIONS) - {"count_distinct"}):
        logic = logic_of(
            *(metric(f, n, name=f"{f}_{n}") for f in sorted(functions) if f.accepts(type) for n in (1, 3, 7))
        )
        computed = run(cache, source, logic)
        assert computed.reused_days == 0
        assert computed.table == compute(logic, source, Macros(ago(0)), Engine.PANDAS).table


@pytest.mark.parametrize(
    ("type", "ids"),
    [
        (INTEGER, [5, -(2**63), 2**63 - 1, 0]),
        (TEXT, ["é", "b" * 80, "b" * 81, "Z"]),
    ],
    ids=str,
)
def test_odd_ids_find_their_codes_on_later_nights(tmp_path, cache, type, ids):
    files = [[(id, ago(back), 1) for id in ids[: 4 - back]] for back in (2, 1, 0)]
    source = table(tmp_path, *files, id=type)
    results = [run(cache, source, back=back) for back in (2, 1, 0)]
    assert [each.reused_days for each in results] == [0, 1, 2]
    assert results[-1].table == compute(WEEK, source, Macros(ago(0)), Engine.PANDAS).table


def random_file(random):
    days = [ago(random.randint(-2, 16)) for _ in range(random.choice([1, 1, 1, 3]))]
    ids = random.sample(["a", "b", "c", "d", "e", "f", "", None], random.choice([1, 2, 8]))
    pools = (ids, [*days * 9, None] if random.random() < 0.2 else days, [-1, 1, 2, 300, 70000, None])
    return [tuple(map(random.choice, pools)) for _ in range(random.randint(0, 20))]


@seeded(12)
@given(st.integers(0, 2**32).map(Random))
def test_whatever_happens_to_a_table_between_runs_the_result_is_the_models(
    tmp_path, cache, monkeypatch, random
):
    monkeypatch.setattr(answering, "_pay", lambda *_: True)
    shutil.rmtree(cache.root, ignore_errors=True)
    type, format, spell = random.choice(SPELLINGS)
    metrics = [metric(function, random.choice(WINDOWS)) for function in random.sample(BASIC_FUNCTIONS, 3)]
    metrics.append(metric("sum", 7, name="week"))
    logic = logic_of(
        *metrics, date={"field": "day", "format": format}, filter=random.choice([None, POSITIVE])
    )
    files = [random_file(random) for _ in range(5)]
    for back in (2, 0, 0, 0):
        source = table(
            tmp_path, *([(id, day and spell(day), n) for id, day, n in f] for f in files), day=type
        )
        computed = run(cache, source, logic, back, random.choice([None, ago(0)]))
        assert computed.reused_days is not None
        if not back:
            found = (rows_of(computed), computed.no_entity, computed.no_date, computed.days_with_data)
            assert found == modelled(logic, [row for file in files for row in file])
        files[random.randrange(len(files))] = random_file(random)
        files.append(random_file(random))
