from datetime import date
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.support import seeded, stored
from workbench.engine.engines import Engine
from workbench.engine.execution import rows
from workbench.engine.expressions import Column
from workbench.engine.failures import BadValue
from workbench.engine.language.formulas import compile_formula
from workbench.engine.macros import Macros
from workbench.engine.plan import Project
from workbench.engine.types import INTEGER

VALUES = [None, 0, 1, -7, 2**31, 2**53 + 1, 2**63 - 1, -(2**63)]


def arithmetic(random, depth):
    if not depth:
        return random.choice(["x", "y", "x", "y", "0", "3", "2147483647", "9" * 18])
    left, right = (arithmetic(random, random.randrange(depth)) for _ in range(2))
    return random.choice(["({} + {})", "({} - {})", "({} * {})", "(-({}) + {}::BIGINT)"]).format(left, right)


@seeded(40)
@given(st.integers(0, 2**32).map(Random))
def test_arrow_gives_the_integers_and_the_failures_that_duckdb_gives(tmp_path, monkeypatch, random):
    pool = VALUES[: random.randint(3, len(VALUES))]
    relation = stored(tmp_path, {"x": INTEGER, "y": INTEGER}, [random.choices(pool, k=2) for _ in range(4)])
    value = compile_formula(arithmetic(random, 2), relation, Macros(date(2024, 3, 10)))

    def outcome():
        try:
            return rows(Project(relation.plan, ((Column.new(value.type), value),)), Engine.PANDAS)
        except BadValue as failure:
            return str(failure)

    with monkeypatch.context() as patch:
        patch.setattr("workbench.engine.frames.evaluation.whole_numbers", lambda *_: None)
        expected = outcome()
    assert outcome() == expected
