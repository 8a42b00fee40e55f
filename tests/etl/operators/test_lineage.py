"""What flows into each field that an operator gives."""

import pytest

from etl.canvas.resolution import resolve
from etl.operators import OPERATORS
from tests.engine.support import origins
from tests.etl.support import Data, node, scope_over, source

INPUTS = {
    "a": Data("k integer, s text, n integer", ordered=False),
    "b": Data("k integer, n integer"),
}
SAME = "k: a.k; s: a.s; n: a.n"
KEYS = {"keys": [["k", "k"]]}
JOINED = "s: a.s; n: a.n; n_right: b.n"
LAG = {"columns": [{"name": "x", "function": "lag", "field": "n"}]}
PIVOT = {"by": ["k"], "across": "s", "columns": ["p"], "other": "q"}
# fmt: off
CASES = [
    ("input", "", {"dataset": "a"}, SAME),
    ("output", "a", {"dataset": "o"}, SAME),
    ("select", "a", {"fields": ["s", {"field": "k", "name": "id"}]}, "s: a.s; id: a.k"),
    ("cast", "a", {"fields": [{"field": "s", "type": "date"}]}, SAME),
    ("formula", "a", {"columns": {"n": "k * n", "x": "n + 1", "y": "1"}},
     "k: a.k; s: a.s; n: a.k a.n; x: a.k a.n; y:"),
    ("fill", "a", {"fields": [{"field": "s", "value": "-"}]}, SAME),
    ("replace", "a", {"field": "s", "values": [{"old": "p", "new": "q"}]}, SAME),
    ("split", "a", {"field": "s", "separator": " ", "into": ["p", "q"], "remove": True},
     "k: a.k; p: a.s; q: a.s; n: a.n"),
    ("merge", "a", {"fields": ["s", "n"], "name": "x", "remove": True}, "k: a.k; x: a.n a.s"),
    ("filter", "a", {"filter": {"field": "n", "op": "gt", "value": 0}}, SAME),
    ("dedupe", "a", {"by": ["k"], "keep": "last"}, SAME),
    ("dedupe", "a", {"by": ["k"], "keep": "highest", "field": "n"}, SAME),
    ("sort", "a", {"by": [{"field": "n"}], "top": 2}, SAME),
    ("sample", "a", {"size": 5}, SAME),
    ("sample", "a", {"size": 5, "unit": "percent"}, SAME),
    ("group", "a", {"by": ["k"], "metrics": [{"name": "rows", "function": "count"},
     {"name": "all", "function": "concat", "field": "n"}]}, "k: a.k; rows:; all: a.n"),
    ("window", "a", LAG | {"by": ["k"], "order": ["s"]}, f"{SAME}; x: a.k a.n a.s"),
    ("window", "a", LAG, f"{SAME}; x: a.n"),
    ("window", "b", {"order": ["k", "n"], "columns": [{"name": "x", "function": "rank"}]},
     "k: b.k; n: b.n; x: b.k b.n"),
    ("pivot", "a", PIVOT | {"function": "sum", "field": "n"}, "k: a.k; p: a.n; q: a.n"),
    ("pivot", "a", PIVOT | {"function": "count"}, "k: a.k; p:; q:"),
    ("unpivot", "a", {"fields": ["k", "n"], "drop_null": True}, "s: a.s; name:; value: a.k a.n"),
    ("join", "ab", KEYS | {"how": "inner"}, f"k: a.k; {JOINED}"),
    ("join", "ab", KEYS | {"how": "left"}, f"k: a.k; {JOINED}"),
    ("join", "ab", KEYS | {"how": "right"}, f"k: b.k; {JOINED}"),
    ("join", "ab", KEYS | {"how": "full"}, f"k: a.k b.k; {JOINED}"),
    ("join", "ab", KEYS | {"how": "semi"}, SAME),
    ("join", "ab", KEYS | {"how": "anti"}, SAME),
    ("join", "bb", {"keys": [["k", "n"]]}, "k: b.k; n: b.n; k_right: b.k; n_right: b.n"),
    ("union", "ab", {"source": "from"}, "k: a.k b.k; s: a.s; n: a.n b.n; from:"),
    ("sql", "ab", {"sql": "SELECT a.n + b.n AS x FROM a JOIN b USING (k)"}, "x: a.n b.n"),
]
# fmt: on


@pytest.mark.parametrize(("op", "inputs", "settings", "expected"), CASES)
def test_what_flows_into_each_field(op, inputs, settings, expected):
    scope = scope_over(**INPUTS)
    made = resolve([*map(source, INPUTS), node("it", op, *inputs, **settings)], scope)["it"]
    assert origins(made.table.relation, {id: scope.open_dataset(id).relation for id in INPUTS}) == expected


def test_every_operator_has_a_case():
    assert {op for op, *_ in CASES} == set(OPERATORS)
