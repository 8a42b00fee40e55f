from functools import partial
from random import Random

import pyarrow as pa
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from tests.engine import model
from tests.engine.random_plans import RandomPlans
from tests.engine.support import nulls_last, seeded
from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.execution import collect
from workbench.engine.expressions import Column
from workbench.engine.failures import Overflow
from workbench.engine.plan import Aggregate, Join, Project
from workbench.engine.stages import Stage, run_stages
from workbench.engine.types import BOOLEAN, TEXT

# Hypothesis' own draws lean to the simplest choice, which leaves most plans without rows.
randoms = st.integers(0, 2**32).map(Random)


def model_rows(plan, contents):
    return [[row[column] for column in plan.columns] for row in model.run(plan, contents)]


def assert_follows_model(plan, ordered, contents, engine):
    try:
        expected = model_rows(plan, contents)
    except model.Overflows as overflow:
        # An engine may skip a sum that the result does not need.
        if overflow.node is plan:
            with pytest.raises(Overflow):
                collect(plan, engine)
        return
    assert_holds(collect(plan, engine), plan, ordered, expected)


def assert_holds(table, plan, ordered, expected):
    table.validate(full=True)
    assert table.schema == result_schema(plan.columns)
    found = [list(row.values()) for row in table.to_pylist()]
    if not ordered:
        found, expected = sorted(found, key=nulls_last), sorted(expected, key=nulls_last)
    assert found == [
        [pytest.approx(v, rel=1e-12) if type(v) is float else v for v in row] for row in expected
    ]


@seeded(50)
@given(randoms)
def test_both_engines_give_the_models_result_for_any_plan(tmp_path, random):
    plans = RandomPlans(random, tmp_path)
    plan, ordered = plans.plan()
    for engine in LOCAL_ENGINES:
        assert_follows_model(plan, ordered, plans.contents, engine)


@seeded(120)
@given(randoms)
def test_pandas_gives_the_same_result_however_small_its_batches(tmp_path, monkeypatch, random):
    monkeypatch.setattr("workbench.engine.frames.batches.BATCH_ROWS", 3)
    plans = RandomPlans(random, tmp_path)
    assert_follows_model(*plans.plan(), plans.contents, Engine.PANDAS)


@seeded(25)
@given(randoms, st.sampled_from(LOCAL_ENGINES), st.sampled_from([0, 2**30]))
def test_stages_count_and_give_the_models_rows(tmp_path, monkeypatch, random, engine, room):
    monkeypatch.setattr("workbench.engine.holding.ROOM_BYTES", room)
    monkeypatch.setattr("workbench.engine.stages.FUSED_FROM_ROWS", random.choice([0, 0, 2**17]))
    plans = RandomPlans(random, tmp_path)
    steps = list(plans.steps())
    try:
        expected = [model_rows(plan, plans.contents) for plan, _ in steps]
    except model.Overflows:
        reject()

    def judge(at, tables):
        plan, ordered = steps[at]
        table = pa.concat_tables([result_schema(plan.columns).empty_table(), *tables])
        assert_holds(table, plan, ordered, expected[at])

    stages = [
        Stage(str(at), plan, partial(judge, at) if plans.chance(0.4) else None)
        for at, (plan, _) in enumerate(steps)
    ]
    counts = []
    run_stages(stages, engine, Budget(), lambda name, rows, seconds: counts.append(rows))
    assert counts == [len(rows) for rows in expected]


@seeded(40)
@given(randoms)
def test_groups_by_joined_texts_are_the_models(tmp_path, monkeypatch, random):
    monkeypatch.setattr("workbench.engine.frames.coding._LEAST_REPEATS", 0)
    plans = RandomPlans(random, tmp_path)
    plan = plans.scan(BOOLEAN)
    for _ in range(random.randint(1, 2)):
        right, how = plans.scan(BOOLEAN, TEXT), random.choice(["inner", "left", "right", "full"])
        plan = Join(plan, right, how, ((plan.columns[0], right.columns[0]),))
        plan = plans.filter(plan) if plans.chance(0.3) else plan
    plan = Project(plan, tuple((Column.new(each.type), each) for each in plan.columns))
    keys = tuple(each for each in plan.columns if plans.chance(0.8 if each.type == TEXT else 0.1))
    groups = Aggregate(plan, keys, plans.some(lambda: plans.measure(plan.columns, last=True), 1, 3))
    assert_follows_model(groups, False, plans.contents, Engine.PANDAS)


@seeded(20)
@given(randoms)
def test_pruning_never_changes_what_a_filter_keeps(tmp_path, random):
    plans = RandomPlans(random, tmp_path)
    scan = plans.scan()
    for _ in range(10):
        assert_follows_model(plans.filter(scan), True, plans.contents, Engine.PANDAS)
