import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.engine.support import nulls_last, on_both_engines, stored, stored_values
from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import Stopped, UserError
from workbench.engine.execution import collect, rows, stream
from workbench.engine.expressions import Compare, In
from workbench.engine.failures import OutOfMemory, Overflow, UnreadableFile
from workbench.engine.plan import Aggregate, DataFile, Function, Join, Measure
from workbench.engine.relation import Relation
from workbench.engine.types import FLOAT, INTEGER, TEXT, Field, decimal

GREATEST = 2**63 - 1
NINES = Decimal("9" * 36 + ".99")


def joined(left, right, how):
    return Join(left.plan, right.plan, how, ((left.column("x"), right.column("x")),))


def summary(relation, *functions):
    return Aggregate(relation.plan, (), tuple(Measure.of(f, relation.column("x")) for f in functions))


def many(folder, values, group_rows=10_000):
    path = folder / "many.parquet"
    pq.write_table(pa.table({"c0": values}), path, row_group_size=group_rows)
    return Relation.scan([Field("x", INTEGER)], [DataFile(str(path), len(values), 0)])


def endless(folder):
    """Ten billion joined rows."""
    left = many(folder, np.arange(200_000) % 4)
    right = left.select({"x": "x"})
    return Aggregate(
        joined(left, right, "inner"), (), (Measure.of(Function.COUNT_DISTINCT, right.column("x")),)
    )


@on_both_engines
class TestValues:
    @pytest.mark.parametrize(("how", "count"), [("inner", 1), ("left", 3), ("full", 5), ("anti", 2)])
    def test_null_keys_match_nothing(self, tmp_path, engine, how, count):
        left, right = (stored_values(tmp_path, INTEGER, [1, None, None]) for _ in range(2))
        assert len(rows(joined(left, right, how), engine)) == count

    def test_only_nulls_sum_to_null_and_count_as_zero(self, tmp_path, engine):
        nulls = stored_values(tmp_path, INTEGER, [None, None])
        plan = summary(nulls, Function.SUM, Function.COUNT, Function.COUNT_DISTINCT)
        assert rows(plan, engine) == [(None, 0, 0)]

    def test_long_ids_keep_every_digit_through_a_left_join(self, tmp_path, engine):
        odd, even = 9007199254740993, 9007199254740992
        left, right = (
            stored_values(tmp_path, INTEGER, [odd, even, None]),
            stored_values(tmp_path, INTEGER, [odd]),
        )
        found = sorted(rows(joined(left, right, "left"), engine), key=nulls_last)
        assert found == [(even, None), (odd, odd), (None, None)]

    def test_the_average_of_integers_is_a_float(self, tmp_path, engine):
        assert rows(summary(stored_values(tmp_path, INTEGER, [1, 2]), Function.AVG), engine) == [(1.5,)]

    @pytest.mark.parametrize(
        ("type", "values"),
        [
            (INTEGER, [GREATEST, 1]),
            (INTEGER, [-GREATEST, -2]),
            (decimal(38, 2), [NINES, Decimal("0.01")]),
            (decimal(38, 2), [NINES] * 4),
            (FLOAT, [1e308, 1e308]),
        ],
    )
    def test_a_sum_that_overflows_is_an_error(self, tmp_path, engine, type, values):
        with pytest.raises(Overflow):
            rows(summary(stored_values(tmp_path, type, values), Function.SUM), engine)

    @pytest.mark.parametrize(
        ("type", "values"),
        [(INTEGER, [GREATEST, GREATEST, -GREATEST]), (decimal(38, 2), [NINES, NINES, NINES.copy_negate()])],
    )
    def test_a_sum_that_ends_within_its_type_is_exact(self, tmp_path, engine, type, values):
        plan = summary(stored_values(tmp_path, type, values), Function.SUM, Function.AVG)
        assert rows(plan, engine) == [(values[0], pytest.approx(float(values[0]) / 3))]

    def test_text_is_only_ever_a_value(self, tmp_path, engine):
        text = "it's \\ $p0 ? -- \0"
        relation = stored_values(tmp_path, TEXT, ["a", text, "z"])
        assert rows(relation.where(Compare("eq", relation.column("x"), text)).plan, engine) == [(text,)]


def test_text_cannot_be_joined_to_numbers(tmp_path):
    with pytest.raises(UserError, match="text key cannot be joined"):
        joined(stored_values(tmp_path, TEXT, []), stored_values(tmp_path, INTEGER, []), "inner")


@on_both_engines
class TestOrder:
    def test_a_filter_with_a_long_list_keeps_the_stored_order(self, tmp_path, engine):
        relation = many(tmp_path, np.arange(300_000), group_rows=3_000)
        wanted = tuple(range(0, 300_000, 2_000))
        kept = relation.where(In(relation.column("x"), wanted))
        assert rows(kept.plan, engine) == [(value,) for value in wanted]
        assert rows(kept.limit(3, 100).plan, engine) == [(value,) for value in wanted[100:103]]

    def test_a_page_may_span_files(self, tmp_path, engine):
        relation = stored(tmp_path, {"x": INTEGER}, [(5,), (4,)], [(3,), (2,)], [(1,), (0,)])
        assert rows(relation.limit(2, 3).plan, engine) == [(2,), (1,)]

    def test_a_sort_puts_null_last_and_breaks_ties_by_the_other_columns(self, tmp_path, engine):
        relation = stored(tmp_path, {"a": TEXT, "x": INTEGER}, [("n", None), ("b", 1), ("a", 1), ("c", 2)])
        assert [a for a, _ in rows(relation.sort("x", descending=True).plan, engine)] == ["c", "a", "b", "n"]


@on_both_engines
class TestFiles:
    def test_no_files_give_no_rows_of_the_right_types(self, engine):
        plan = Relation.scan([Field("a", TEXT), Field("b", decimal(5, 2))]).plan
        assert list(stream(plan, engine)) == []
        assert collect(plan, engine).schema == result_schema(plan.columns)

    def test_a_folder_may_be_named_like_a_pattern_or_a_partition(self, tmp_path, engine):
        folder = tmp_path / "it's [a]*" / "c0=7"
        folder.mkdir(parents=True)
        assert rows(stored_values(folder, INTEGER, [1]).plan, engine) == [(1,)]

    @pytest.mark.parametrize(
        "damage",
        [
            Path.unlink,
            lambda path: path.write_bytes(b""),
            lambda path: path.write_bytes(path.read_bytes()[:-20]),
            lambda path: path.write_bytes(b"PAR1" + b"\xff" * 100 + path.read_bytes()[104:]),
            lambda path: path.write_bytes(path.read_bytes()[:-108] + b"\xff" * 100 + path.read_bytes()[-8:]),
        ],
        ids=["missing", "empty", "cut short", "bad page", "bad footer"],
    )
    def test_a_damaged_file_is_a_clear_error(self, tmp_path, engine, damage):
        relation = stored(tmp_path, {"x": INTEGER}, [(1,)], [(value,) for value in range(100)])
        damage(Path(relation.plan.files[1].path))
        with pytest.raises(UnreadableFile, match="missing or damaged"):
            rows(relation.plan, engine)


@on_both_engines
class TestBudget:
    def test_work_stops_at_its_time_limit(self, tmp_path, engine):
        with pytest.raises(Stopped, match=r"limit of 0\.1 seconds"):
            rows(endless(tmp_path), engine, Budget(seconds=0.1))

    def test_work_can_be_cancelled_from_another_thread(self, tmp_path, engine):
        plan, budget = endless(tmp_path), Budget()
        threading.Timer(0.1, budget.cancelled.set).start()
        with pytest.raises(Stopped, match="cancelled"):
            rows(plan, engine, budget)


def test_duckdb_says_when_it_runs_out_of_memory(tmp_path):
    plan = many(tmp_path, np.arange(500_000)).sort("x", descending=True).plan
    with pytest.raises(OutOfMemory, match="its limit of 1 MiB"):
        rows(plan, Engine.DUCKDB, Budget(memory=2**20))


def test_duckdb_has_a_temporary_folder_only_while_its_stream_is_open(tmp_path):
    scratch = tmp_path / "scratch"
    tables = stream(stored_values(tmp_path, INTEGER, [1]).plan, Engine.DUCKDB, Budget(scratch=scratch))
    next(tables)
    assert len(list(scratch.iterdir())) == 1
    tables.close()
    assert list(scratch.iterdir()) == []


@on_both_engines
class TestConcurrency:
    def test_many_threads_may_execute_at_once(self, tmp_path, engine):
        relation = stored_values(tmp_path, INTEGER, range(8))
        with ThreadPoolExecutor(8) as threads:
            found = threads.map(lambda at: rows(relation.limit(1, at).plan, engine), range(8))
        assert list(found) == [[(at,)] for at in range(8)]

    def test_a_child_may_execute_after_its_parent_did_and_forked(self, tmp_path, engine):
        plan = summary(stored_values(tmp_path, INTEGER, [1, 2]), Function.SUM)
        expected = rows(plan, engine)
        with multiprocessing.get_context("fork").Pool(1) as child:
            assert child.apply_async(rows, (plan, engine)).get(timeout=60) == expected
