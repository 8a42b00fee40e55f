"""The random plans that hold the other executors to the plain Python model."""

from random import Random

import pytest

from tests.engine import model
from tests.engine.random_plans import RandomPlans
from tests.engine.support import computed, stored
from tests.engine.test_parity import assert_holds, model_rows
from workbench.engine.errors import UserError
from workbench.engine.execution import collect, rows, stream
from workbench.engine.expressions import Compare
from workbench.engine.plan import Aggregate, Function, Scan, Window
from workbench.engine.relation import Relation
from workbench.engine.store import Store
from workbench.engine.trees import bottom_up
from workbench.engine.types import INTEGER, MAX_PRECISION, TEXT

BRIEF = {1, 5}


def adds_widest_decimals(plan):
    """On Spark, a running total that passes 38 digits fails the run even if the whole sum would fit."""
    sums = [each for node in bottom_up(plan) if isinstance(node, Aggregate) for each in node.measures]
    sums = [each for each in sums if each.function is Function.SUM]
    sums += [each for node in bottom_up(plan) if isinstance(node, Window) for each in node.outputs]
    return any(each.operand and each.operand.type.precision == MAX_PRECISION for each in sums)


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.brief] * (seed in BRIEF)) for seed in range(100)]
)
def test_spark_gives_the_models_result_for_any_plan(tmp_path, spark, seed):
    plans = RandomPlans(Random(seed), tmp_path)
    plan, ordered = plans.plan()
    try:
        expected = model_rows(plan, plans.contents)
    except model.Overflows as overflow:
        if overflow.node is plan:
            with pytest.raises(UserError, match="overflows"):
                collect(plan, budget=spark)
        return
    try:
        found = collect(plan, budget=spark)
    except UserError as error:
        if "overflows" not in str(error) or not adds_widest_decimals(plan):
            raise
    else:
        assert_holds(found, plan, ordered, expected)


@pytest.mark.parametrize("seed", range(200, 210))
def test_written_files_hold_the_rows_in_order_with_true_bounds(tmp_path, spark, monkeypatch, seed):
    monkeypatch.setattr("workbench.engine.spark.executor.FILE_ROWS", 3)
    plans = RandomPlans(Random(seed), tmp_path)
    given = Relation(scan := plans.scan(), tuple(column.id for column in scan.columns))
    by = given.names[: seed % 2]
    local = Store(tmp_path).write(given.fields, stream(scan), by)
    remote = Store(tmp_path).write(given.fields, stream(scan, budget=spark), by, spark)
    assert rows(Relation.scan(given.fields, remote).plan) == rows(Relation.scan(given.fields, local).plan)
    for file in remote:
        [again] = Store(tmp_path).write(given.fields, stream(Relation.scan(given.fields, [file]).plan))
        assert file.bounds == again.bounds or "0.0" in str(file.bounds)


def test_stored_order_holds_over_many_files_and_tasks(tmp_path, spark):
    numbers = Random(1).sample(range(10**6), 30_000)
    parts = (
        [(n,) for n in numbers[start : start + size]]
        for start, size in ((0, 10), (10, 20_000), (20_010, 9_990))
    )
    table = stored(tmp_path, {"n": INTEGER}, *parts, group_rows=1000)
    files = Store(tmp_path).write(table.fields, stream(table.plan, budget=spark), budget=spark)
    assert [n for (n,) in rows(Relation.scan(table.fields, files).plan)] == numbers
    assert rows(table.limit(2, 20_009).plan, budget=spark) == [(n,) for n in numbers[20_009:20_011]]


def test_a_formula_never_sees_a_row_that_was_filtered_out(tmp_path, spark):
    table = stored(tmp_path, {"code": TEXT, "open": INTEGER}, [("secret", None), ("hidden", 0), ("7", 1)])
    seen = table.where(Compare("eq", table.column("open"), 1))
    numbers = Relation(computed(seen.plan, "CAST(a0 AS BIGINT)", INTEGER), ("n",))
    assert rows(numbers.where(Compare("gt", numbers.column("n"), 0)).plan, budget=spark) == [(7,)]


def test_a_missing_or_damaged_file_fails_the_work(tmp_path, spark):
    plan = stored(tmp_path, {"n": INTEGER}, [(1,)], [(2,)]).plan
    missing, damaged = (Scan((file,), plan.reads) for file in plan.files)
    (tmp_path / plan.files[0].path).unlink()
    (tmp_path / plan.files[1].path).write_bytes(b"not Parquet at all")
    with pytest.raises(UserError, match="cannot find"):
        rows(missing, budget=spark)
    with pytest.raises(UserError, match="missing or damaged"):
        rows(damaged, budget=spark)
