import threading

import pytest

from tests.engine.support import computed, formula, on_both_engines, stored, stored_values
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare, Literal
from workbench.engine.failures import BadValue, OutOfMemory
from workbench.engine.plan import Aggregate, Filter, Function, Join, Limit, Measure, Project
from workbench.engine.types import BOOLEAN, DATE, FLOAT, INTEGER, TEXT, decimal


@pytest.mark.parametrize(
    ("value", "text", "type", "message"),
    [
        ("it's", "a0", INTEGER, "“it's” cannot be read as an integer."),
        ("x", "a0", decimal(5, 2), "“x” cannot be read as a decimal(5,2)."),
        ("x", "a0", BOOLEAN, "“x” cannot be read as true or false."),
        ("soon", "a0", DATE, "“soon” cannot be read as a date."),
        ("2024-02-30", "a0", DATE, "“2024-02-30” cannot be read as a date."),
        (
            "9223372036854775807",
            "a0::BIGINT + 1",
            INTEGER,
            "9223372036854775807 + 1 is too large for its type.",
        ),
        ("1e300", "a0::DOUBLE", INTEGER, "1e+300 is too large for an integer."),
        ("1000", "a0::BIGINT", decimal(5, 2), "1000 is too large for a decimal(5,2)."),
        ("1e308", "a0::DOUBLE * 10", FLOAT, "The result for “1e308” is too large for a float."),
        ("infinity", "a0", DATE, "The result for “infinity” is outside the years 1 to 9999."),
        ("(a", "regexp_matches('a', a0)", BOOLEAN, "“(a” is not a valid pattern: missing )."),
        ("1/2", "strptime(a0, '%Y-%m')", DATE, "“1/2” does not fit the format “%Y-%m”."),
        ("14", "make_date(2024, a0::BIGINT, 1)", DATE, "2024-14-1 is not a real date."),
        ("x", "error('Not ' || a0 || '.')", TEXT, "Not x."),
    ],
)
def test_a_failure_names_the_value_in_plain_words(tmp_path, value, text, type, message):
    with pytest.raises(BadValue) as failure:
        rows(computed(stored_values(tmp_path, TEXT, [value]).plan, text, type))
    assert str(failure.value) == message


def test_nan_becomes_null(tmp_path):
    plan = computed(stored_values(tmp_path, FLOAT, [0.0, 2.0]).plan, "a0 / a0", FLOAT)
    assert rows(plan) == [(None,), (1.0,)]


def test_a_literal_operand_is_only_ever_a_value(tmp_path):
    source, text = stored_values(tmp_path, INTEGER, [1, 2]).plan, "it's $p0 \0"
    plan = Project(source, ((Column.new(TEXT), formula("a0 || '!'", TEXT, Literal(text, TEXT))),))
    assert rows(plan) == [(text + "!",)] * 2


@on_both_engines
class TestRemovedRows:
    @pytest.fixture
    def texts(self, tmp_path):
        return stored(tmp_path, {"x": TEXT}, [("1",), ("x",), ("2",)]).plan

    def above_one(self, plan):
        return Filter(plan, formula("CAST(a0 AS BIGINT) > 1", BOOLEAN, plan.columns[0]))

    def test_a_formula_never_sees_what_a_filter_removed(self, texts, engine):
        for test in (Compare("ne", *texts.columns, "x"), formula("a0 <> 'x'", BOOLEAN, *texts.columns)):
            assert rows(self.above_one(Filter(texts, test)), engine) == [("2",)]

    def test_nor_what_a_join_removed(self, tmp_path, texts, engine):
        digits = stored_values(tmp_path, TEXT, ["1", "2"]).plan
        joined = Join(texts, digits, "inner", ((*texts.columns, *digits.columns),))
        assert rows(self.above_one(joined), engine) == [("2", "2")]

    def test_nor_what_a_limit_removed(self, texts, engine):
        assert rows(Limit(computed(texts, "a0", INTEGER), 1), engine) == [(1,)]

    def test_a_failure_below_an_aggregate_keeps_its_words(self, texts, engine):
        cast = computed(texts, "a0", INTEGER)
        with pytest.raises(BadValue, match=r"^“x” cannot be read as an integer\.$"):
            rows(Aggregate(cast, (), (Measure.of(Function.SUM, *cast.columns),)), engine)


@on_both_engines
def test_a_formula_cannot_read_even_the_file_of_its_own_rows(tmp_path, engine):
    source = stored_values(tmp_path, INTEGER, [1]).plan
    plan = computed(source, f"(SELECT max(c0) FROM read_parquet('{source.files[0].path}'))", INTEGER)
    with pytest.raises(
        BadValue, match=r"^Formulas and queries can read only the inputs that are connected\.$"
    ):
        rows(plan, engine)


def test_a_formula_can_be_cancelled_in_the_middle_of_a_batch(tmp_path):
    source, budget = stored_values(tmp_path, INTEGER, [1]).plan, Budget()
    threading.Timer(0.2, budget.cancelled.set).start()
    with pytest.raises(Stopped, match="cancelled"):
        rows(
            computed(source, "(SELECT max(hash(range) % 7) FROM range(1e15::BIGINT))", INTEGER), budget=budget
        )


def test_long_texts_count_against_the_memory_limit(tmp_path):
    plan = computed(stored_values(tmp_path, INTEGER, [2_000] * 20_000).plan, "repeat('x', a0)", TEXT)
    with pytest.raises(OutOfMemory, match="32 MiB"):
        rows(plan, budget=Budget(memory=2**25))
