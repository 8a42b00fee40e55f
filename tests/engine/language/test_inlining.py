from datetime import date

import pytest

from workbench.engine.errors import Invalid
from workbench.engine.execution import rows
from workbench.engine.language.inlining import check_function, is_taken
from workbench.engine.language.queries import compile_query
from workbench.engine.macros import Macros, ProjectFunction

MINUS = ProjectFunction(("a", "b"), "a - b")
TWICE = ProjectFunction(("a",), "a + a")
FUNCTIONS = (
    ("minus", MINUS),
    ("twice", TWICE),
    ("other.minus", ProjectFunction(("a", "b"), "minus(b, a)", (("minus", MINUS),))),
    ("shifted", ProjectFunction(("n",), "list_sum(list_transform([1, 2], x -> x + n))")),
    ("two", ProjectFunction((), "2")),
    ("share", ProjectFunction(("a", "b"), "sum(a) / sum(b)")),
    ("loud", ProjectFunction(("t",), "'!' ||\nupper(t)")),
)


def result(sql):
    return rows(compile_query(sql, {}, Macros(date(2024, 3, 10), functions=FUNCTIONS)).relation.plan)


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("2 * MINUS(10, 3 - 1)", 16),
        ("minus(b, a)", 1),
        ("other.minus(b, a)", -1),
        ("twice(twice(minus(b, a)))", 4),
        ("shifted(x)", 203),
        ("shifted(shifted(x))", 409),
        ("share(a, b - 2)", None),
        ("loud('${bizdate}')", "!20240310"),
        ("count(*) AS n", 1),
    ],
)
def test_a_call_means_its_body_whatever_is_around_it(term, value):
    assert result(f"SELECT {term} FROM (SELECT 1 AS a, 2 AS b, 100 AS x)") == [(value,)]


def test_a_constant_is_no_position():
    assert result("SELECT count(*) FROM range(3) GROUP BY two()") == [(3,)]


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("minus(1)", "Call it as minus(a, b)"),
        ("twice(*)", "plain values"),
        ("share(1, 2) OVER ()", "takes no OVER"),
        ("twice(random())", "another result on every run"),
        ("loud(1)", "In the function loud, line 2: “upper” does not work on"),
        ("other.plus(1)", "There is no published function “other.plus”"),
        pytest.param("twice(" * 16 + "1" + ")" * 16, "over 20,000 parts", id="doubling"),
    ],
)
def test_a_wrong_call_is_refused_at_the_call(term, message):
    with pytest.raises(Invalid) as refused:
        result(f"SELECT {term}")
    [finding] = refused.value.findings
    assert message in finding.message
    assert finding.span[0] >= len("SELECT ")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a + amount", "“amount” is not one of its parameters"),
        ("t.a", "“t.a” is not one"),
        ("(SELECT 1)", "cannot hold a query"),
        ("(FROM orders)", "cannot hold a query"),
        ("a + ${floor}", "Pass a macro as an argument"),
        ("sum(a) OVER w", "does not exist"),
        ("now()", "reads the clock"),
        ("current_setting(a)", "works on the system"),
        ("a; 2", "only one function"),
    ],
)
def test_a_body_reaches_only_its_parameters(body, message):
    with pytest.raises(Invalid, match=message):
        check_function(ProjectFunction(("a",), body))


def test_built_in_names_and_keywords_are_taken():
    assert all(map(is_taken, ["upper", "version", "cast", "select", "not", "exists"]))
    assert not is_taken("net")
