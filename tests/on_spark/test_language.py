"""Formulas and queries give on Spark what they give on DuckDB."""

import struct
from math import isfinite
from random import Random

import pytest

from tests.engine.language.support import MACROS
from tests.engine.spark import cases
from tests.engine.support import stored, stored_values
from tests.on_spark.support import assert_alike, near, outcome
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column
from workbench.engine.language.formulas import compile_formula
from workbench.engine.language.queries import compile_query
from workbench.engine.plan import Project
from workbench.engine.types import FLOAT, TEXT

AT_ONCE = 10
"""A query costs more than its formulas do."""


@pytest.fixture(scope="module", autouse=True)
def compiled(spark):
    """As on a real cluster. The other tests have Spark interpret its expressions."""
    settings = spark.cluster.session.spark.conf
    usual = {"spark.sql.codegen.wholeStage": "true", "spark.sql.codegen.factoryMode": "FALLBACK"}
    before = {name: settings.get(name) for name in usual}
    for each in usual.items():
        settings.set(*each)
    yield
    for each in before.items():
        settings.set(*each)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    given = cases.rows()
    return stored(tmp_path_factory.mktemp("values"), cases.TYPES, given[:100], given[100:])


def beside_operands(table, *texts):
    """So that a row that differs shows what it was computed from."""
    formulas = [compile_formula(text, table, MACROS) for text in texts]
    operands = dict.fromkeys(each for formula in formulas for each in getattr(formula, "operands", ()))
    return Project(table.plan, tuple((Column.new(each.type), each) for each in (*formulas, *operands)))


@pytest.mark.parametrize("first", range(0, len(cases.FORMULAS), AT_ONCE))
def test_formulas_give_the_same_values(table, spark, first):
    texts = cases.FORMULAS[first : first + AT_ONCE]
    plan = beside_operands(table, *texts)
    differing = {
        text: {"spark": ours, "duckdb": theirs, "operands": row[len(texts) :]}
        for found, row in zip(rows(plan, budget=spark), rows(plan), strict=True)
        for text, ours, theirs in zip(texts, found, row, strict=False)
        if ours != near(theirs)
    }
    assert not differing, str(differing)


@pytest.mark.brief
def test_what_spark_would_compute_otherwise_is_rewritten(table, spark):
    traps = ["i / n", "w / d", "CAST(f AS INTEGER)", "round(f, 2)", "regexp_replace(s, '[0-9]', '')"]
    traps += ["date_diff('month', day, time)", "date_trunc('week', time)", "day - INTERVAL 1 MONTH"]
    assert_alike(beside_operands(table, *traps), spark)


@pytest.mark.parametrize("text", cases.FAILING)
def test_a_formula_that_fails_fails_on_both(table, spark, text):
    assert [outcome(beside_operands(table, text), each) for each in (None, spark)] == ["fails"] * 2


@pytest.mark.parametrize("text", cases.QUERIES)
def test_a_query_gives_the_same_rows(table, tmp_path, spark, text):
    inputs = {"x": table, "y": stored(tmp_path, cases.OTHER, cases.OTHER_ROWS)}
    query = compile_query(text, inputs, MACROS, in_order=inputs)
    assert_alike(query.relation.plan, spark, query.ordered)


def test_a_subquery_of_filtered_rows_may_stand_in_an_aggregate_a_key_and_a_join(tmp_path, spark):
    y = stored(tmp_path, cases.OTHER, cases.OTHER_ROWS)
    some = compile_query("FROM y WHERE n < 50", {"y": y}, MACROS).relation
    text = """SELECT a.n IN (SELECT n FROM y WHERE n > 1) AS k, sum(a.n * (SELECT max(n) FROM y)) AS s
        FROM y a JOIN y b ON a.n = b.n AND b.n < (SELECT max(n) FROM y) GROUP BY 1"""
    assert_alike(compile_query(text, {"y": some}, MACROS).relation.plan, spark, ordered=False)


def test_any_float_is_spelled_and_rounded_alike(tmp_path, spark):
    random = Random(1)
    floats = [
        *filter(isfinite, struct.unpack("3000d", random.randbytes(24000))),
        *(2.0**n for n in range(-80, 80)),
    ]
    assert_alike(beside_operands(stored_values(tmp_path, FLOAT, floats), "CAST(x AS TEXT)"), spark)
    halves = [
        float(f"{random.randrange(10 ** random.randint(1, 9))}5e{random.randint(-12, 6)}")
        for _ in range(3000)
    ]
    texts = [
        "printf('%.8e', x)",
        "CAST(round(x, 2) AS TEXT)",
        "CAST(x AS DECIMAL(38, 3))",
        "CAST(x AS INTEGER)",
    ]
    assert_alike(beside_operands(stored_values(tmp_path, FLOAT, halves), *texts), spark)


def test_every_letter_changes_case_alike(tmp_path, spark):
    letters = [each for each in map(chr, range(0x1F000)) if each.isprintable()]
    assert_alike(beside_operands(stored_values(tmp_path, TEXT, letters), "lower(x)", "upper(x)"), spark)
    with pytest.raises(UserError, match="Unicode 16"):
        rows(beside_operands(stored_values(tmp_path, TEXT, ["\ua7dc"]), "lower(x)"), budget=spark)


@pytest.mark.parametrize(
    ("value", "type"), [("1_000", "INTEGER"), ("0x1F", "INTEGER"), ("24-1-1", "DATE"), ("epoch", "TIMESTAMP")]
)
def test_text_that_only_duckdb_reads_fails_the_run_and_does_not_become_null(tmp_path, spark, value, type):
    plan = beside_operands(stored_values(tmp_path, TEXT, [value]), f"TRY_CAST(x AS {type})")
    assert rows(plan)[0][0] is not None
    with pytest.raises(UserError, match=f"“{value}” is spelled in a way that Spark cannot read"):
        rows(plan, budget=spark)


def test_a_float_with_too_few_digits_to_print_alike_fails_the_run(tmp_path, spark):
    with pytest.raises(UserError, match="Spark cannot round"):
        rows(beside_operands(stored_values(tmp_path, FLOAT, [5e-324]), "printf('%.8e', x)"), budget=spark)
