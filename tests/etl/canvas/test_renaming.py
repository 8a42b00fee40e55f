import pytest

from etl.canvas.renaming import carry_renames
from etl.canvas.resolution import resolve
from tests.etl.support import Data, node, scope_over, source

SCOPE = scope_over(a=Data("id integer, x integer"), b=Data("id integer, x integer"))
BEFORE = {"fields": ["id", "x"]}
BY_ID = [["id", "id"]]


def carried(*below, **names):
    """The settings of the nodes below the selection `s`, after it renames fields."""
    fields = [{"field": field, "name": names.get(field)} for field in BEFORE["fields"]]
    nodes = [*below, source("a"), source("b"), node("s", "select", "a", fields=fields)]
    return [each.settings for each in carry_renames(nodes, "s", BEFORE, SCOPE)[: len(below)]]


def uses(input, *fields):
    return node("last", "dedupe", input, by=list(fields))


SETTINGS_THAT_USE = {
    "select": lambda x: {"fields": [{"field": x, "name": "z"}]},
    "cast": lambda x: {"fields": [{"field": x, "type": "text"}]},
    "formula": lambda x: {"columns": {"t": f"{x} + length('x')", x: f"{x} * t"}},
    "replace": lambda x: {"field": x, "values": [{"old": "1", "new": "2"}]},
    "merge": lambda x: {"fields": ["id", x], "separator": "x", "name": "m"},
    "filter": lambda x: {"filter": {"all": [{"any": [{"field": x, "op": "eq", "value": "x"}]}]}},
    "sort": lambda x: {"by": [{"field": x}]},
    "group": lambda x: {"metrics": [{"name": "x", "function": "sum", "field": x}]},
    "window": lambda x: {"by": [x], "columns": [{"name": "w", "function": "lag", "field": x}]},
    "pivot": lambda x: {"across": x, "columns": ["x"], "function": "count"},
    "sql": lambda x: {"sql": f"SELECT 'x' AS t FROM s WHERE s.{x} > 1 -- x"},
    "output": lambda x: {"dataset": "x", "accelerate": [x], "comments": {x: "x"}},
}


@pytest.mark.parametrize("op", SETTINGS_THAT_USE)
def test_every_use_of_the_field_follows_and_nothing_else(op):
    settings = SETTINGS_THAT_USE[op]
    assert carried(node("n", op, "s", **settings("x")), x="y") == [settings("y")]


def test_a_name_is_quoted_where_a_formula_needs_it():
    assert carried(node("n", "formula", "s", columns={"t": "x+1"}), x="a b") == [
        {"columns": {"t": '"a b"+1'}}
    ]


def test_two_names_can_be_swapped():
    assert carried(uses("s", "id", "x"), id="x", x="id") == [{"by": ["x", "id"]}]


def test_other_branches_are_left_alone():
    assert carried(uses("a", "x"), x="y") == [{"by": ["x"]}]


@pytest.mark.parametrize(
    ("between", "names", "before", "after"),
    [
        (node("n", "select", "s", fields=["x"]), {"x": "y"}, ["x"], ["y"]),
        (node("n", "select", "s", fields=[{"field": "id", "name": "x"}]), {"x": "y"}, ["x"], ["x"]),
        (node("n", "formula", "s", columns={"x": "x + 1"}), {"x": "y"}, ["x"], ["y"]),
        (node("n", "sql", "s", sql="SELECT * FROM s"), {"x": "y"}, ["x"], ["y"]),
        (node("n", "union", "s", "s"), {"x": "y"}, ["x"], ["y"]),
        (node("n", "union", "s", "b"), {"x": "y"}, ["x"], ["x"]),
        (node("n", "filter", "s"), {"x": "y"}, ["x"], ["y"]),
        (node("n", "join", "s", "b", keys=BY_ID), {"x": "y"}, ["x", "x_right"], ["y", "x"]),
        (node("n", "join", "b", "s", keys=BY_ID), {"x": "y"}, ["x", "x_right"], ["x", "y"]),
        (node("n", "join", "s", "s", keys=BY_ID), {"x": "y"}, ["x", "x_right"], ["y", "y_right"]),
        (node("n", "join", "s", "b", keys=BY_ID), {"id": "k"}, ["id", "x_right"], ["k", "x_right"]),
        (node("n", "join", "b", "s", keys=BY_ID), {"id": "k"}, ["id"], ["id"]),
        (node("n", "join", "b", "s", keys=BY_ID, how="right"), {"id": "k"}, ["id"], ["k"]),
        (node("n", "join", "s", "b", keys=BY_ID, how="semi"), {"x": "y"}, ["x"], ["y"]),
    ],
)
def test_a_field_is_followed_through_the_nodes_between(between, names, before, after):
    assert carried(between, uses("n", *before), **names)[-1] == {"by": after}


def test_only_the_renamed_side_of_a_join_key_changes():
    assert carried(node("n", "join", "b", "s", keys=BY_ID), id="k") == [{"keys": [["id", "k"]]}]


def test_a_formula_that_already_has_the_new_name_is_not_mistaken_for_the_field():
    formulas = node("n", "formula", "s", columns={"y": "x + 1", "z": "x"})
    assert carried(formulas, uses("n", "x"), x="y") == [{"columns": {"y": "y + 1", "z": "x"}}, {"by": ["x"]}]


def test_a_renamed_formula_carries_into_the_later_formulas_of_its_own_node():
    nodes = [source("a"), node("f", "formula", "a", columns={"u": "x", "v": "t * 2"}), uses("f", "t")]
    _, formulas, last = after = carry_renames(nodes, "f", {"columns": {"t": "x", "v": "t * 2"}}, SCOPE)
    assert (formulas.settings, last.settings) == ({"columns": {"u": "x", "v": "u * 2"}}, {"by": ["u"]})
    assert resolve(after, SCOPE)["last"].table


@pytest.mark.parametrize(
    ("op", "settings"),
    [
        ("group", lambda name: {"metrics": [{"name": name, "function": "count"}]}),
        ("split", lambda name: {"field": "x", "separator": "0", "into": ["p", name]}),
        ("unpivot", lambda name: {"fields": ["x"], "values_to": name}),
        ("pivot", lambda name: {"across": "x", "columns": [1], "function": "count", "other": name}),
    ],
)
def test_any_setting_that_names_a_field_renames_it(op, settings):
    nodes = [source("a"), node("n", op, "a", **settings("new")), uses("n", "old")]
    assert carry_renames(nodes, "n", settings("old"), SCOPE)[-1].settings == {"by": ["new"]}


@pytest.mark.parametrize("fields", [["x", "id"], ["id"], ["id", {"field": "x", "name": "id"}]])
def test_an_edit_that_is_no_valid_renaming_changes_nothing(fields):
    nodes = [source("a"), node("s", "select", "a", fields=fields), uses("s", "x")]
    assert carry_renames(nodes, "s", BEFORE, SCOPE) == nodes
