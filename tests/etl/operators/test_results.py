"""What each operator gives, on both engines."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal as D

import pytest

from etl.operators import OPERATORS
from tests.engine.support import nulls_last, on_both_engines
from tests.etl.support import Data, apply, column, header_of, remarks_of
from workbench.engine.execution import rows

N = None
SALES = Data("shop text, n integer", [("b", 2), ("a", 3), (N, 5), ("b", N), ("a", 1), ("b", 2)])
SHUFFLED = replace(SALES, ordered=False)
LEFT = Data("id integer, x text", [(1, "a"), (2, "b"), (N, "c")])
RIGHT = Data("id integer, x text", [(1, "p"), (3, "q"), (N, "r")])
NULL_KEYS = column("integer", 1, N, N)
BIG = 9007199254740993
JOINED = "id integer, x text, x_right text"
BY_ID = {"keys": [["id", "id"]]}
ON_X = {"keys": [["x", "x"]]}
BY_SHOP = {"by": ["shop"]}
CELLS = Data("k text, m text, n integer", [("b", "x", 1), ("a", "x", 2), ("a", "y", 3), ("a", "x", 4)])
PIVOT = {"by": ["k"], "across": "m", "columns": ["y", "x"]}
WIDE = Data("k text, p integer, q decimal(3,1)", [("a", 1, D("0.5")), ("b", N, D("2.0"))])


@dataclass
class Case:
    op: str
    behaviour: str
    settings: dict
    inputs: list
    header: str
    rows: list


def metrics(field, *functions, **more):
    return [{"name": function, "function": function, "field": field, **more} for function in functions]


# fmt: off
CASES = [
    Case("output", "keeps a defined order", {"dataset": "o"}, [SALES], SALES.header, SALES.rows),
    Case("output", "sorts an undefined order", {"dataset": "o"}, [SHUFFLED], SALES.header,
         sorted(SALES.rows, key=nulls_last)),
    Case("select", "reorders, renames and copies",
         {"fields": ["x", {"field": "id", "name": "编号 1.a"}, {"field": "x", "name": "y"}]}, [LEFT],
         "x text, 编号 1.a integer, y text", [("a", 1, "a"), ("b", 2, "b"), ("c", N, "c")]),
    Case("cast", "changes fields in place", {"fields": [{"field": "id", "type": "text"}]}, [LEFT],
         "id text, x text", [("1", "a"), ("2", "b"), (N, "c")]),
    Case("formula", "uses earlier formulas and replaces in place",
         {"columns": {"id": "id * 10", "y": "id + 1"}}, [LEFT], "id integer, x text, y integer",
         [(10, "a", 11), (20, "b", 21), (N, "c", N)]),
    Case("fill", "fills NULL and empty text", {"fields": [{"field": "x", "value": "it's"}]},
         [column("text", "a", "", N, " ")], "x text", [("a",), ("it's",), ("it's",), (" ",)]),
    Case("fill", "takes the field's type", {"fields": [{"field": "x", "value": 0.1}]},
         [column("decimal(4,2)", N, D(2))], "x decimal(4,2)", [(D("0.10"),), (D(2),)]),
    Case("fill", "takes a boolean", {"fields": [{"field": "x", "value": False}]},
         [column("boolean", N, True)], "x boolean", [(False,), (True,)]),
    Case("fill", "takes a date", {"fields": [{"field": "x", "value": date(2024, 3, 1)}]},
         [column("timestamp", N)], "x timestamp", [(datetime(2024, 3, 1),)]),
    Case("replace", "swaps whole values at once",
         {"field": "x", "values": [{"old": 1, "new": "2"}, {"old": "2", "new": 1}, {"old": -1}]},
         [column("integer", 1, 2, 12, -1, N)], "x integer", [(2,), (1,), (12,), (N,), (N,)]),
    Case("replace", "replaces literal parts in turn",
         {"field": "x", "match": "part", "values": [{"old": ".", "new": "\\1"}, {"old": "b"}]},
         [column("text", "a.b.", "", N)], "x text", [("a\\1\\1",), ("",), (N,)]),
    Case("split", "leaves the remainder in the last part",
         {"field": "x", "separator": ".*", "into": ["p", "q", "r"], "remove": True},
         [column("text", "甲.*b.*c.*d", "a.*b", "a.*.*", "a", "", N)], "p text, q text, r text",
         [("甲", "b", "c.*d"), ("a", "b", N), ("a", "", ""), ("a", N, N), ("", N, N), (N, N, N)]),
    Case("split", "puts the parts after the field", {"field": "x", "separator": " ", "into": ["p", "q"]},
         [Data("x timestamp, y integer", [(datetime(2024, 3, 1, 8), 1)])],
         "x timestamp, p text, q text, y integer", [(datetime(2024, 3, 1, 8), "2024-03-01", "08:00:00", 1)]),
    Case("merge", "skips NULL", {"fields": ["b", "a"], "separator": " - ", "name": "a", "remove": True},
         [Data("a text, b integer", [("x", 1), (N, 2), ("", 3), (N, N)])], "a text",
         [("1 - x",), ("2",), ("3 - ",), (N,)]),
    Case("filter", "leaves NULL out of not_in", {"filter": {"field": "x", "op": "not_in", "value": ["a"]}},
         [column("text", "a", "b", N)], "x text", [("b",)]),
    Case("dedupe", "compares all fields", {}, [SALES], SALES.header, SALES.rows[:-1]),
    Case("dedupe", "keeps the first", BY_SHOP, [SALES], SALES.header, [("b", 2), ("a", 3), (N, 5)]),
    Case("dedupe", "keeps the last", BY_SHOP | {"keep": "last"}, [SALES], SALES.header,
         [(N, 5), ("a", 1), ("b", 2)]),
    Case("dedupe", "orders by all fields if it must", BY_SHOP | {"keep": "last"}, [SHUFFLED], SALES.header,
         [("a", 3), ("b", N), (N, 5)]),
    Case("dedupe", "keeps the lowest", BY_SHOP | {"keep": "lowest", "field": "n"}, [SHUFFLED], SALES.header,
         [("a", 1), ("b", 2), (N, 5)]),
    Case("dedupe", "keeps the highest", BY_SHOP | {"keep": "highest", "field": "n"}, [SHUFFLED], SALES.header,
         [("a", 3), ("b", 2), (N, 5)]),
    Case("sort", "puts NULL last and breaks ties", {"by": [{"field": "shop", "direction": "desc"}]}, [SALES],
         SALES.header, [("b", 2), ("b", 2), ("b", N), ("a", 1), ("a", 3), (N, 5)]),
    Case("sort", "keeps the top", {"by": [{"field": "n", "direction": "desc"}], "top": "2"}, [SHUFFLED],
         SALES.header, [(N, 5), ("a", 3)]),
    Case("sample", "keeps all of too few rows", {"size": "10"}, [SALES], SALES.header, SALES.rows),
    Case("sample", "keeps all at 100 percent", {"size": 100, "unit": "percent"}, [SALES], SALES.header,
         SALES.rows),
    Case("group", "sorts its groups, NULL among them",
         BY_SHOP | {"metrics": [{"name": "rows", "function": "count"},
         *metrics("n", "count", "sum", "median"), *metrics("n", "concat", separator="|")]}, [SHUFFLED],
         "shop text, rows integer, count integer, sum integer, median float, concat text",
         [("a", 2, 2, 4, 2.0, "1|3"), ("b", 3, 2, 4, 2.0, "2|2"), (N, 1, 1, 5, 5.0, "5")]),
    Case("group", "sums only NULLs to NULL", {"metrics": metrics("x", "sum", "count", "count_distinct")},
         [column("integer", N, N)], "sum integer, count integer, count_distinct integer", [(N, 0, 0)]),
    Case("group", "needs no metric", BY_SHOP, [SALES], "shop text", [("a",), ("b",), (N,)]),
    Case("window", "ranks ties alike",
         {"order": ["x"], "columns": [{"name": name, "function": name} for name in ("rank",
         "dense_rank")]}, [column("integer", 7, N, 5, 5)], "x integer, rank integer, dense_rank integer",
         [(7, 3, 2), (N, 4, 3), (5, 1, 1), (5, 1, 1)]),
    Case("window", "follows the rows' own order",
         BY_SHOP | {"columns": [{"name": "i", "function": "row_number"}, *metrics("n", "running_sum", "lag"),
         *metrics("n", "lead", offset="2")]}, [SALES],
         "shop text, n integer, i integer, running_sum integer, lag integer, lead integer",
         [("b", 2, 1, 2, N, 2), ("a", 3, 1, 3, N, N), (N, 5, 1, 5, N, N), ("b", N, 2, 2, 2, N),
         ("a", 1, 2, 4, 3, N), ("b", 2, 3, 4, N, N)]),
    Case("window", "orders by all fields if it must", {"columns": metrics("x", "running_sum")},
         [replace(column("integer", 3, 1, 2), ordered=False)], "x integer, running_sum integer",
         [(1, 1), (2, 3), (3, 6)]),
    Case("pivot", "leaves empty cells NULL", PIVOT | {"function": "sum", "field": "n", "suffix": "_n"},
         [CELLS], "k text, y_n integer, x_n integer", [("a", 3, 6), ("b", N, 1)]),
    Case("pivot", "counts empty cells as 0", PIVOT | {"function": "count"}, [CELLS],
         "k text, y integer, x integer", [("a", 1, 2), ("b", 0, 1)]),
    Case("pivot", "gathers other values and NULL",
         {"across": "n", "columns": [2], "function": "concat", "field": "shop", "other": "rest"}, [SALES],
         "2 text, rest text", [("b, b", "a, a, b")]),
    Case("pivot", "names the column of empty text", {"across": "x", "columns": [""], "function": "count"},
         [column("text", "")], "(empty) integer", [(1,)]),
    Case("unpivot", "keeps NULL and widens", {"fields": ["p", "q"]}, [WIDE],
         "k text, name text, value decimal(20,1)",
         [("a", "p", 1), ("b", "p", N), ("a", "q", D("0.5")), ("b", "q", 2)]),
    Case("unpivot", "drops NULL when told",
         {"fields": ["p"], "drop_null": True, "names_to": "p", "values_to": "v"}, [WIDE],
         "k text, q decimal(3,1), p text, v integer", [("a", D("0.5"), "p", 1)]),
    Case("join", "inner", BY_ID, [LEFT, RIGHT], JOINED, [(1, "a", "p")]),
    Case("join", "left", BY_ID | {"how": "left"}, [LEFT, RIGHT], JOINED,
         [(1, "a", "p"), (2, "b", N), (N, "c", N)]),
    Case("join", "right", BY_ID | {"how": "right"}, [LEFT, RIGHT], JOINED,
         [(1, "a", "p"), (3, N, "q"), (N, N, "r")]),
    Case("join", "full", BY_ID | {"how": "full"}, [LEFT, RIGHT], JOINED,
         [(1, "a", "p"), (2, "b", N), (3, N, "q"), (N, "c", N), (N, N, "r")]),
    Case("join", "semi", BY_ID | {"how": "semi"}, [LEFT, RIGHT], LEFT.header, [(1, "a")]),
    Case("join", "anti", BY_ID | {"how": "anti"}, [LEFT, RIGHT], LEFT.header, [(2, "b"), (N, "c")]),
    Case("join", "matches no NULL", ON_X, [NULL_KEYS, NULL_KEYS], "x integer", [(1,)]),
    Case("join", "keeps left NULLs", ON_X | {"how": "left"}, [NULL_KEYS, NULL_KEYS], "x integer",
         [(1,), (N,), (N,)]),
    Case("join", "keeps long ids exact", {"how": "left", "keys": [["x", "y"]]},
         [column("integer", BIG, BIG - 1, N), Data("y integer", [(BIG,)])], "x integer, y integer",
         [(BIG - 1, N), (BIG, BIG), (N, N)]),
    Case("join", "widens a key that holds both sides", ON_X | {"how": "full"},
         [column("integer", 1, BIG), column("decimal(2,1)", D(1), D("2.5"))], "x decimal(20,1)",
         [(1,), (D("2.5"),), (BIG,)]),
    Case("join", "takes several keys", {"keys": [["shop", "s"], ["n", "N"]]},
         [SALES, Data("s text, N integer", [("a", 1), ("a", 2)])], "shop text, n integer, s text",
         [("a", 1, "a")]),
    Case("union", "matches by name and widens", {"source": "from"},
         [Data("id integer, x text", [(BIG, "a")]), Data("y date, ID decimal(2,1)", [(N, D("0.5"))]),
         column("text", "c")], "id decimal(20,1), x text, y date, from text",
         [(BIG, "a", N, "a"), (D("0.5"), N, N, "b"), (N, "c", N, "c")]),
    Case("sql", "names inputs by node", {"sql": "SELECT a.x, b.x AS y FROM a JOIN b USING (id) ORDER BY 1"},
         [LEFT, RIGHT], "x text, y text", [("a", "p")]),
]
# fmt: on
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.op} {case.behaviour}")


@on_both_engines
@each_case
def test_an_operator_gives_these_rows(case, engine, tmp_path):
    resolved = apply(tmp_path, case.op, case.settings, *case.inputs)
    assert resolved.findings == []
    assert resolved.summary
    assert header_of(resolved.table) == case.header
    assert not any(remark.is_warning for remark in remarks_of(resolved.table, engine))
    given = rows(resolved.table.relation.plan, engine)
    assert (given if resolved.table.ordered else sorted(given, key=nulls_last)) == case.rows


@on_both_engines
@each_case
def test_no_rows_give_no_rows_but_one_overall_total(case, engine, tmp_path):
    table = apply(tmp_path, case.op, case.settings, *(replace(data, rows=[]) for data in case.inputs)).table
    assert not any(remark.is_warning for remark in remarks_of(table, engine))
    is_total = case.op in ("group", "pivot") and "by" not in case.settings
    assert len(rows(table.relation.plan, engine)) == is_total


@each_case
def test_saved_settings_are_stable_and_so_is_their_form(case, tmp_path):
    resolved = apply(tmp_path, case.op, case.settings, *case.inputs)
    node = resolved.node
    assert node.parse(node.dump()).dump() == node.dump()
    assert node.with_settings(resolved.operator.for_form(node.settings)) == node


@each_case
def test_fields_that_pass_through_keep_their_comments(case, tmp_path):
    first, *others = case.inputs
    comments = {field.name: f"About {field.name}" for field in first.store(tmp_path).relation.fields}
    table = apply(tmp_path, case.op, case.settings, replace(first, comments=comments), *others).table
    remade = {"merge": "a", "unpivot": "p"}.get(case.op)
    passed = {name: comments[name] for name in table.relation.names if name in comments and name != remade}
    assert {name: note.comment for name, note in table.notes.items() if name in comments} == passed


def test_every_operator_has_a_case():
    assert {case.op for case in CASES} | {"input"} == set(OPERATORS)
