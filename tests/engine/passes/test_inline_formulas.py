from dataclasses import replace
from datetime import date
from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from tests.engine.support import computed, seeded, stored, stored_values
from workbench.engine.duck.query import DuckQuery
from workbench.engine.engines import Engine
from workbench.engine.errors import Invalid
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare
from workbench.engine.language.formulas import compile_formula
from workbench.engine.macros import Macros
from workbench.engine.passes.inline_formulas import inline_formulas
from workbench.engine.plan import Filter, Join, Project
from workbench.engine.trees import bottom_up, formulas_of
from workbench.engine.types import FLOAT, INTEGER, TEXT, decimal

POOLS = {
    INTEGER: [0, 1, -7, 2**31, 10**9 - 1, -(10**17), 2**63 - 1],
    decimal(5, 2): [*map(Decimal, ["0", "-2.5", "999.99"])],
    decimal(18, 4): [*map(Decimal, ["0.0001", "-3", "12345.6789", "9" * 14])],
    decimal(38, 10): [*map(Decimal, ["1e-10", "-2.5", "9" * 7, "9" * 28])],
    FLOAT: [-0.0, 0.1, 5e-324, -1e150, 1e299],
}


def is_inlined(plan):
    return any(each.is_inlined for node in bottom_up(inline_formulas(plan)) for each in formulas_of(node))


@pytest.fixture
def small(tmp_path):
    return stored_values(tmp_path, INTEGER, [-3, None, 4]).plan


def test_the_query_gets_nothing_of_the_text(small):
    plan = inline_formulas(computed(small, '-("a0" /* mine */ + 007) * 1.50', decimal(9, 2)))
    sql = DuckQuery(plan).tree.sql("duckdb")
    assert f"CAST(((-({small.columns[0].id} + 7)) * 1.50) AS DECIMAL(9, 2))" in sql
    assert "mine" not in sql


@pytest.mark.parametrize(
    "text",
    [
        "abs(a0)",
        "a0 + '1'",
        "a0 + c0",
        "a0 + (SELECT 1)",
        "a0 * 1.5",
        "CAST(a0 AS TINYINT)",
        "CAST(a0 * 100 AS DECIMAL(2, 0))",
        "a0 + 99999 * 99999",
        "a0 * 999999999 * 999999999",
    ],
)
def test_anything_but_arithmetic_that_cannot_fail_stays_apart(small, text):
    assert is_inlined(computed(small, "a0 + 1", INTEGER))
    assert not is_inlined(computed(small, text, INTEGER))


def test_so_does_arithmetic_on_text_or_on_a_file_without_bounds(tmp_path, small):
    assert not is_inlined(computed(stored_values(tmp_path, TEXT, ["1"]).plan, "a0::BIGINT + 1", INTEGER))
    unbounded = replace(small, files=(*small.files, replace(small.files[0], bounds={})))
    assert not is_inlined(computed(unbounded, "a0 + 1", INTEGER))


def test_and_what_could_fail_on_a_row_that_a_filter_removes(tmp_path):
    numbers = stored_values(tmp_path, INTEGER, [1, 2**63 - 1]).plan
    assert not is_inlined(computed(Filter(numbers, Compare("lt", *numbers.columns, 5)), "a0 + 1", INTEGER))


def test_and_a_value_that_is_tested(tmp_path, small):
    added, other = computed(small, "a0 + 1", INTEGER), stored_values(tmp_path, INTEGER, [1]).plan
    renamed = Project(added, ((Column.new(INTEGER), *added.columns),))
    assert not is_inlined(Filter(renamed, Compare("gt", *renamed.columns, 0)))
    assert not is_inlined(Join(other, renamed, "inner", ((*other.columns, *renamed.columns),)))


def arithmetic(random, depth):
    if not depth:
        return random.choice(["x", "y", "z", "x", "y", "2", "0.25", "999999999"])
    left, right = (arithmetic(random, random.randrange(depth)) for _ in range(2))
    shapes = ["({} + {})", "({} - {})", "({} * {})", "(-({}) * {})", "({}::DOUBLE - {})"]
    return random.choice([*shapes, "({}::DECIMAL(12, 4) * {})"]).format(left, right)


@seeded(40)
@given(st.integers(0, 2**32).map(Random))
def test_an_inlined_formula_gives_what_it_gives_apart_and_never_fails(tmp_path, random):
    types = {name: random.choice(list(POOLS)) for name in "xyz"}
    pools = [[None, *POOLS[type][: random.randint(2, 7)]] for type in types.values()]
    relation = stored(tmp_path, types, [tuple(map(random.choice, pools)) for _ in range(12)])
    try:
        value = compile_formula(arithmetic(random, 3), relation, Macros(date(2024, 3, 10)))
    except Invalid:
        reject()
    plan = Project(relation.plan, ((Column.new(value.type), value),))
    if not is_inlined(plan):
        reject()
    assert rows(inline_formulas(plan), Engine.DUCKDB) == rows(plan, Engine.PANDAS)
