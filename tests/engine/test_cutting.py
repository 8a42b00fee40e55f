import pytest

from tests.engine.support import computed, on_both_engines, query, stored_values
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare, IsNull, Not, Or
from workbench.engine.plan import Filter, Join, Limit, Project, Sort, SortKey
from workbench.engine.types import BOOLEAN, INTEGER

pytestmark = on_both_engines


@pytest.fixture
def numbers(tmp_path):
    return stored_values(tmp_path, INTEGER, [1, 2, 3]).plan


def renamed(plan):
    return Project(plan, tuple((Column.new(column.type), column) for column in plan.columns))


def test_a_chain_may_be_a_thousand_steps_long(numbers, engine):
    plan = numbers
    for step in range(500):
        plan = computed(plan, "a0 + 1", INTEGER) if step % 10 == 0 else renamed(plan)
        plan = Filter(plan, Compare("gt", plan.columns[0], 2))
    assert rows(Limit(plan, 5), engine) == [(52,), (53,)]


def test_a_filter_does_not_double_at_each_projection_below_it(numbers, engine):
    plan = Project(numbers, ((Column.new(BOOLEAN), Not(IsNull(numbers.columns[0]))),))
    for _ in range(100):
        plan = Project(plan, ((Column.new(BOOLEAN), Or(plan.columns * 2)),))
    assert len(rows(Filter(plan, plan.columns[0]), engine)) == 3


def test_hundreds_of_sorts_and_limits_may_stand_on_each_other(numbers, engine):
    plan = numbers
    for _ in range(100):
        plan = Limit(Sort(plan, (SortKey(plan.columns[0], descending=True),)), 2)
    assert rows(plan, engine) == [(3,), (2,)]


def test_stacked_diamonds_are_each_computed_once(numbers, engine):
    plan = numbers
    for _ in range(30):
        other = renamed(plan)
        plan = Join(plan, other, "semi", ((plan.columns[0], other.columns[0]),))
    assert sorted(rows(plan, engine)) == [(1,), (2,), (3,)]


def test_so_are_queries_that_read_their_input_many_times(numbers, engine):
    plan, text = numbers, " UNION ".join(["SELECT a0 FROM tagloom_input_0"] * 8)
    for _ in range(7):
        plan = query(text, [INTEGER], plan)
    assert sorted(rows(plan, engine)) == [(1,), (2,), (3,)]
