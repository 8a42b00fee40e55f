import math
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.random_plans import RandomPlans
from tests.engine.support import computed, formula, nulls_last, on_both_engines, seeded, stored, stored_values
from tests.engine.test_stages import above, into, run
from workbench.engine import stages
from workbench.engine.budget import Budget
from workbench.engine.duck.formulas import Calculator
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.errors import UserError
from workbench.engine.expressions import Column, Compare
from workbench.engine.holding import hold
from workbench.engine.plan import Aggregate, Filter, Function, Join, Measure, Project
from workbench.engine.stages import Stage, StageFailed, run_stages
from workbench.engine.types import INTEGER, TEXT


@pytest.fixture(autouse=True)
def held(monkeypatch):
    """The number of rows in each result that is held. Stages are fused however small they are."""
    sizes = []

    def watched(*arguments):
        sizes.append(len((result := hold(*arguments)).table))
        return result

    monkeypatch.setattr(stages, "hold", watched)
    monkeypatch.setattr(stages, "FUSED_FROM_ROWS", 0)
    return sizes


def extended(plan, text, *operands):
    added = Column.new(INTEGER), formula(text, INTEGER, *operands)
    return Project(plan, (*((each, each) for each in plan.columns), added))


def joined(left, right):
    return Join(left, right, "inner", ((left.columns[0], right.columns[0]),))


def total(plan, column):
    return Aggregate(plan, (), (Measure.of(Function.SUM, column),))


def staged(found, **plans):
    *_, last = plans
    return [Stage(name, plan, into(found) if name == last else None) for name, plan in plans.items()]


@on_both_engines
def test_a_chain_is_counted_exactly_and_only_its_groups_are_held(tmp_path, engine, held, monkeypatch):
    monkeypatch.delattr(Calculator, "evaluate")
    if engine is Engine.DUCKDB:
        monkeypatch.delattr("workbench.engine.frames.evaluation.whole_numbers")
    orders = stored(tmp_path, {"id": INTEGER, "n": INTEGER}, [(1, 1), (2, 2), (2, 3), (3, 4), (4, 5)]).plan
    people, found = stored_values(tmp_path, INTEGER, [1, 2, 3]).plan, []
    kept = above(orders, 1)
    priced = extended(kept, "a0 * 10", orders.columns[1])
    both = joined(priced, people)
    chain = staged(
        found, kept=kept, priced=priced, people=people, both=both, sum=total(both, priced.columns[2])
    )
    assert run(chain, engine) == [("kept", 4), ("priced", 4), ("people", 3), ("both", 3), ("sum", 1)]
    assert (found, held) == ([(90,)], [1])


@on_both_engines
class TestFailures:
    @pytest.fixture
    def cast(self, tmp_path):
        texts = stored(tmp_path, {"id": INTEGER, "x": TEXT}, [(1, "x"), (2, "2")]).plan
        return extended(texts, "CAST(a0 AS BIGINT)", texts.columns[1])

    def blamed(self, engine, **plans):
        with pytest.raises(StageFailed) as failure:
            run(staged([], **plans), engine)
        return failure.value.name

    def test_a_formula_is_blamed_for_its_own(self, cast, engine):
        assert self.blamed(engine, cast=cast, sum=total(cast, cast.columns[2])) == "cast"

    def test_even_on_a_row_that_a_later_filter_removes(self, cast, engine):
        assert self.blamed(engine, cast=cast, kept=above(cast, 1)) == "cast"

    def test_or_a_join_with_nothing(self, tmp_path, cast, engine):
        assert (
            self.blamed(engine, cast=cast, both=joined(cast, stored(tmp_path, {"x": INTEGER}).plan)) == "cast"
        )

    def test_the_last_stage_is_blamed_for_its_own(self, tmp_path, engine):
        kept = above(stored_values(tmp_path, INTEGER, [0, 2**62, 2**62]).plan, 0)
        assert self.blamed(engine, kept=kept, sum=total(kept, *kept.columns)) == "sum"


def test_a_consumer_that_fails_is_not_called_again_and_the_stages_before_it_are_counted(tmp_path):
    calls, reports = [], []

    def refuse(tables):
        calls.append(next(tables))
        raise UserError("No.")

    kept = above(stored_values(tmp_path, INTEGER, [1, 2]).plan, 1)
    chain = [Stage("kept", kept), Stage("out", computed(kept, "-a0", INTEGER), refuse)]
    with pytest.raises(StageFailed, match="No"):
        run_stages(chain, Engine.PANDAS, Budget(), lambda name, rows, *_: reports.append((name, rows)))
    assert (len(calls), reports) == (1, [("kept", 1)])


def test_a_filter_that_leaves_the_smaller_side_of_a_join_is_held(tmp_path, held):
    many, some = (stored_values(tmp_path, INTEGER, range(count)).plan for count in (9, 5))
    few = Filter(many, Compare("lt", *many.columns, 2))
    assert run(staged([], few=few, both=joined(few, some))) == [("few", 2), ("both", 2)]
    assert held == [2]


@seeded(40)
@given(st.integers(0, 2**32).map(Random), st.sampled_from(LOCAL_ENGINES))
def test_fusing_changes_no_count_result_or_failure(tmp_path, monkeypatch, random, engine):
    plans = RandomPlans(random, tmp_path)

    def calculate(plan):
        numbers = [column for column in plan.columns if column.type == INTEGER]
        text = random.choice(["a0 + a1", "a0 - a1 * 2", "a0 % 7"])
        return extended(plan, text, *random.choices(numbers, k=2)) if numbers else plans.project(plan)

    chain = [plans.scan(INTEGER)]
    for step in plans.some(lambda: random.choice([plans.filter, plans.project, plans.join, calculate]), 1, 3):
        chain.append(step(chain[-1]))
    chain.append(random.choice([plans.aggregate, plans.sort, plans.self_join, calculate])(chain[-1]))

    def outcome(fused_from, engine):
        monkeypatch.setattr(stages, "FUSED_FROM_ROWS", fused_from)
        found = []
        try:
            counts = run(staged(found, **{str(at): plan for at, plan in enumerate(chain)}), engine)
        except StageFailed as failure:
            return failure.name
        return counts, sorted(found, key=nulls_last)

    assert outcome(0, engine) == outcome(math.inf, Engine.PANDAS)
