"""What a node says when its settings are unfinished or do not fit its inputs."""

import pytest

from etl.operators import OPERATORS
from tests.etl.support import Data, apply

ROWS = Data("id integer, name text, score float, day date")
SUM = {"function": "sum", "field": "id"}
PIVOT = {"across": "name", "function": "count"}


def findings(op, settings, *inputs):
    return apply(None, op, settings, *(inputs or [ROWS] * len(OPERATORS[op].ports))).findings


FRESH = {
    "input": ["Choose a dataset."],
    "output": ["Enter the dataset code."],
    "select": ["Choose at least one field to keep."],
    "cast": ["Add at least one field."],
    "formula": ["Add at least one formula."],
    "fill": ["Add at least one field."],
    "replace": ["Choose a field.", "Add at least one replacement."],
    "split": ["Choose a field.", "Enter the separator.", "Enter the names of the parts."],
    "merge": ["Choose at least one field.", "Enter the new field's name."],
    "filter": ["Add a condition."],
    "dedupe": [],
    "sort": ["Add at least one field."],
    "sample": ["Enter the sample size."],
    "group": ["Choose fields to group by, or add a metric."],
    "window": ["Add at least one new field."],
    "pivot": ["Choose a field.", "Add at least one value.", "Choose the function."],
    "unpivot": ["Choose at least one field."],
    "join": ["Add at least one pair of keys."],
    "union": [],
    "sql": ["Enter the query."],
}


@pytest.mark.parametrize("op", OPERATORS)
def test_a_fresh_node_asks_for_what_it_needs_in_the_order_of_its_form(op):
    assert [finding.message for finding in findings(op, {})] == FRESH[op]


# fmt: off
MISTAKES = [
    ("input", {"dataset": "gone"}, "dataset: There is no dataset “gone”."),
    ("output", {"dataset": "My data"}, "dataset: “My data” is not a code."),
    ("output", {"dataset": "o", "accelerate": ["id", "name", "score", "day"]},
     "accelerate: Choose at most 3"),
    ("output", {"dataset": "o", "accelerate": ["dya"]},
     "accelerate[0]: There is no field “dya”. Did you mean"),
    ("select", {"fields": ["id", {"field": "day", "name": "ID"}]},
     "fields[1].name: There is already a field “id”"),
    ("cast", {"fields": [{"field": "id"}]}, "fields[0].type: Choose the new type."),
    ("cast", {"fields": [{"field": "id", "type": "money"}]}, "fields[0].type: “money” is not a type."),
    ("cast", {"fields": [{"field": "day", "type": "float"}]},
     "fields[0].type: The type date cannot be changed"),
    ("cast", {"fields": [{"field": "name", "type": "date", "format": "yyyy"}]},
     "fields[0].format: “yyyy” is not"),
    ("formula", {"columns": [{"name": "x", "formula": " "}]}, "columns[0].formula: Enter the formula."),
    ("formula", {"columns": [{"name": "x", "formula": "1"}] * 2}, "columns: Two formulas are named “x”."),
    ("formula", {"columns": {"x": "1", "Name": "2"}},
     "columns[1].name: There is already a field “name”, and"),
    ("fill", {"fields": [{"field": "id", "value": 2.5}]},
     "fields[0].value: 2.5 does not fit the type integer."),
    ("fill", {"fields": [{"field": "id", "value": 1}] * 2}, "fields[1].field: “id” is listed twice."),
    ("replace", {"field": "day", "values": [{"old": "soon"}]}, "values[0].old: “soon” is not a date."),
    ("replace", {"field": "id", "match": "part", "values": [{"old": 1}]}, "match: Only text has parts"),
    ("replace", {"field": "name", "match": "part", "values": [{"old": 1}] * 51}, "values: A node replaces"),
    ("split", {"field": "name", "separator": " ", "into": ["a"]}, "into: Name at least two parts."),
    ("split", {"field": "name", "separator": " ", "into": ["a", " "]}, "into[1]: Enter a name."),
    ("split", {"field": "name", "separator": " ", "into": ["a", "day"]}, "into[1]: There is already a field"),
    ("filter", {"filter": {"all": [{"op": "empty"}]}}, "filter.all[0].field: Choose a field."),
    ("filter", {"filter": {"all": []}}, "filter.all: Add a condition."),
    ("filter", {"filter": {"any": [{"field": "id", "op": "gt", "value": "x"}]}},
     "filter.any[0]: “x” is not a"),
    ("dedupe", {"keep": "lowest"}, "field: Choose a field."),
    ("sort", {"by": ["id"], "top": "2.5"}, "top: Enter a whole number of 1 or more, not “2.5”."),
    ("sample", {"size": 101, "unit": "percent"}, "size: A percentage is at most 100"),
    ("sample", {"size": "2.5"}, "size: Enter a whole number of rows"),
    ("group", {"metrics": [{"name": "s", "function": "sum"}]}, "metrics[0].field: Choose a field."),
    ("group", {"metrics": [SUM | {"name": "s", "field": "name"}]}, "metrics[0].field: Sum needs numbers"),
    ("group", {"by": ["id"], "metrics": [SUM | {"name": "id"}]}, "metrics[0].name: There is already a field"),
    ("window", {"columns": [{"name": "r", "function": "rank"}]}, "order: Add a field to rank by."),
    ("window", {"columns": [{"name": "r", "function": "running_sum", "field": "day"}]},
     "columns[0].field: A running"),
    ("pivot", PIVOT | {"columns": ["a", "A"]}, "columns[1]: “a” and “A” would name their columns alike."),
    ("pivot", PIVOT | {"across": "id", "columns": [1, "1.0"]}, "columns[1]: “1.0” is listed twice."),
    ("pivot", PIVOT | {"columns": list(range(1001))}, "columns: A pivot has at most 1,000 columns"),
    ("unpivot", {"fields": ["id", "score"]},
     "fields: One field cannot hold all these: id is integer, score is"),
    ("unpivot", {"fields": ["id"]}, "names_to: There is already a field “name”."),
    ("join", {"keys": [["id", None]]}, "keys[0][1]: Choose a field."),
    ("join", {"keys": [["id"]]}, "keys[0][1]: Choose a field."),
    ("join", {"keys": [["id", "name"]]},
     "keys[0]: id is integer and name is text, so they cannot be matched."),
    ("join", {"how": "outer", "keys": [["id", "id"]]}, "how: “outer” is not one of the choices: inner, left"),
    ("sql", {"sql": "SELECT 1", "query": "x"}, "query: The key “query” is unknown."),
]
# fmt: on


@pytest.mark.parametrize(("op", "settings", "start"), MISTAKES, ids=lambda value: str(value)[:40])
def test_a_mistake_is_named_at_its_setting(op, settings, start):
    [finding] = findings(op, settings)
    assert str(finding).startswith(start)


def test_every_vanished_field_is_named():
    places = [finding.place for finding in findings("select", {"fields": ["x", "id", "y"]})]
    assert places == [("fields", 0, "field"), ("fields", 2, "field")]


def test_a_fault_in_a_formula_keeps_its_span():
    [finding] = findings("formula", {"columns": {"a": "1", "b": "a + oops"}})
    assert (finding.place, finding.span) == (("columns", 1, "formula"), (4, 8))


@pytest.mark.parametrize("other", ["text", "float", "decimal(38,30)"])
def test_a_union_refuses_types_that_no_type_holds_exactly(other):
    [finding] = findings("union", {}, Data("x integer"), Data(f"x {other}"))
    assert finding.message.startswith(f"x is integer in a and {other} in b")


def test_a_join_says_when_the_suffixed_name_is_taken_too():
    [finding] = findings(
        "join", {"keys": [["id", "id"]]}, Data("id integer, name text, name_right text"), ROWS
    )
    assert "“name_right” is taken too. Rename" in finding.message
