import weakref
from pathlib import Path

import pytest

from tests.engine.support import computed, formula, on_both_engines, stored, stored_values
from workbench.engine.budget import Budget
from workbench.engine.duck.formulas import Calculator
from workbench.engine.engines import Engine
from workbench.engine.errors import Stopped, UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare
from workbench.engine.holding import hold
from workbench.engine.plan import Filter, Project
from workbench.engine.stages import Stage, StageFailed, materialised, run_stages
from workbench.engine.types import INTEGER, TEXT


def run(stages, engine=Engine.PANDAS, budget=None):
    reports = []
    run_stages(stages, engine, budget or Budget(), lambda name, rows, seconds: reports.append((name, rows)))
    return reports


def into(found):
    return lambda tables: found.extend(tuple(row.values()) for table in tables for row in table.to_pylist())


def above(plan, value):
    return Filter(plan, Compare("gt", plan.columns[0], value))


def lose(file):
    Path(file.path).unlink()


@pytest.fixture
def numbers(tmp_path):
    return stored(tmp_path, {"x": INTEGER}, [(1,), (2,)], [(3,), (4,)]).plan


@pytest.fixture
def results(monkeypatch):
    """A weak reference to each result that is held, with its bytes in memory."""
    made = []

    def watched(*arguments):
        held = hold(*arguments)
        made.append((weakref.ref(held), held.resident))
        return held

    monkeypatch.setattr("workbench.engine.stages.hold", watched)
    return made


@on_both_engines
def test_each_stage_is_counted_and_a_formula_is_evaluated_once(numbers, engine, monkeypatch):
    evaluated, evaluate = [], Calculator.evaluate
    monkeypatch.setattr(
        Calculator, "evaluate", lambda *given: evaluated.append(given[-1]) or evaluate(*given)
    )
    doubled = computed(numbers, "abs(a0) * 2", INTEGER)
    large, first, second = above(doubled, 2), [], []
    stages = [Stage("in", numbers), Stage("double", doubled), Stage("large", large)]
    stages += [Stage("first", large, into(first)), Stage("second", doubled, into(second))]
    assert run(stages, engine) == [("in", 4), ("double", 4), ("large", 3), ("first", 3), ("second", 4)]
    assert (first, second) == ([(4,), (6,), (8,)], [(2,), (4,), (6,), (8,)])
    assert sum(evaluated) == 4


@on_both_engines
def test_a_scan_is_not_read_for_itself_and_filters_over_it_prune(numbers, engine):
    lose(numbers.files[0])
    renamed = Project(numbers, ((Column.new(INTEGER), numbers.columns[0]),))
    stages = [Stage("in", numbers), Stage("rename", renamed), Stage("out", above(renamed, 3), into([]))]
    assert run(stages, engine) == [("in", 4), ("rename", 4), ("out", 1)]


@on_both_engines
def test_the_first_stage_at_fault_is_named(tmp_path, engine):
    texts = stored_values(tmp_path, TEXT, ["1", "x"]).plan
    cast = computed(texts, "CAST(a0 AS BIGINT)", INTEGER)
    with pytest.raises(StageFailed, match="“x”") as failure:
        run([Stage("in", texts), Stage("cast", cast), Stage("out", above(cast, 0), into([]))], engine)
    assert failure.value.name == "cast"


def test_a_consumers_refusal_is_its_stages_failure(numbers):
    def refuse(tables):
        raise UserError("No.")

    with pytest.raises(StageFailed, match=r"^No\.$") as failure:
        run([Stage("in", numbers), Stage("audit", numbers, refuse)])
    assert failure.value.name == "audit"


def test_rows_are_counted_though_the_consumer_stops_early(numbers):
    assert run([Stage("out", above(numbers, 1), next)]) == [("out", 3)]


def test_a_cancellation_is_no_stages_failure(numbers):
    budget = Budget()
    with pytest.raises(Stopped):
        run([Stage("out", numbers, lambda tables: budget.cancelled.set())], budget=budget)


def test_a_column_that_no_later_stage_uses_is_not_computed(numbers):
    [x] = numbers.columns
    wide = Project(numbers, ((x, x), (Column.new(INTEGER), formula("error('computed')", INTEGER))))
    stages = [Stage("wide", wide), Stage("out", Project(wide, ((x, x),)), into([]))]
    assert run(stages) == [("wide", 4), ("out", 4)]


def test_a_result_is_freed_after_its_last_use(numbers, results):
    first = above(numbers, 1)
    second = above(first, 2)
    stages = [Stage("first", first), Stage("second", second), Stage("out", second, into([]))]
    alive = []
    run_stages(
        stages, Engine.PANDAS, Budget(), lambda *_: alive.append([bool(held()) for held, _ in results])
    )
    assert alive == [[True], [False, True], [False, False]]


def test_results_that_have_no_room_go_to_disk_and_leave_nothing(numbers, results, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.engine.holding.ROOM_BYTES", 30)
    first, found = above(numbers, 1), []
    second = above(first, 2)
    stages = [Stage("first", first), Stage("second", second), Stage("out", second, into(found))]
    run(stages, budget=Budget(scratch=tmp_path / "scratch"))
    assert [resident > 0 for _, resident in results] == [True, False]
    assert found == [(3,), (4,)]
    assert list((tmp_path / "scratch").iterdir()) == []


@on_both_engines
def test_a_materialised_plan_needs_its_source_no_more(numbers, engine):
    plan = computed(numbers, "-a0", INTEGER)
    with materialised(plan, engine, Budget()) as result:
        lose(numbers.files[0])
        assert result.columns == plan.columns
        assert rows(result, engine) == [(-1,), (-2,), (-3,), (-4,)]
