from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine import model
from tests.engine.random_plans import RandomPlans
from tests.engine.support import nulls_last, seeded
from workbench.engine.arrow import result_schema
from workbench.engine.engines import Engine
from workbench.engine.execution import collect
from workbench.engine.failures import Overflow

# Hypothesis' own draws lean to the simplest choice, which leaves most plans without rows.
randoms = st.integers(0, 2**32).map(Random)


def assert_follows_model(plan, ordered, contents, engine):
    try:
        expected = [[row[column] for column in plan.columns] for row in model.run(plan, contents)]
    except model.Overflows as overflow:
        # An engine may skip a sum that the result does not need.
        if overflow.node is plan:
            with pytest.raises(Overflow):
                collect(plan, engine)
        return
    table = collect(plan, engine)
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
    for engine in Engine:
        assert_follows_model(plan, ordered, plans.contents, engine)


@seeded(120)
@given(randoms)
def test_pandas_gives_the_same_result_however_small_its_batches(tmp_path, monkeypatch, random):
    monkeypatch.setattr("workbench.engine.frames.batches.BATCH_ROWS", 3)
    plans = RandomPlans(random, tmp_path)
    assert_follows_model(*plans.plan(), plans.contents, Engine.PANDAS)


@seeded(20)
@given(randoms)
def test_pruning_never_changes_what_a_filter_keeps(tmp_path, random):
    plans = RandomPlans(random, tmp_path)
    scan = plans.scan()
    for _ in range(10):
        assert_follows_model(plans.filter(scan), True, plans.contents, Engine.PANDAS)
