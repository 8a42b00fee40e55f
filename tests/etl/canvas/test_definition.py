import json
import subprocess
import sys

import pytest

from etl.canvas.definition import CanvasDefinition
from tests.etl.support import node
from workbench.engine.errors import Invalid


def canvas(*nodes, **more):
    return CanvasDefinition.parse({"kind": "etl", "code": "c", "nodes": list(nodes), **more})


@pytest.mark.parametrize(
    ("op", "typed", "stored"),
    [
        ("formula", {"columns": [{"name": " b ", "formula": "1"}]}, {"columns": {"b": "1"}}),
        ("formula", {"columns": {"b": 1}}, {"columns": {"b": "1"}}),
        (
            "select",
            {"fields": ["a", {"field": "b", "name": "b"}]},
            {"fields": [{"field": "a"}, {"field": "b"}]},
        ),
        ("sample", {"size": "10.0", "seed": "0", "unit": None}, {"size": 10}),
        ("output", {"dataset": "o", "folder": "/Sales / Marts/"}, {"dataset": "o", "folder": "Sales/Marts"}),
        ("join", {"how": "inner", "keys": [["a", 1]]}, {"keys": [["a", "1"]]}),
    ],
)
def test_valid_settings_are_normalised(op, typed, stored):
    assert node("n", op, **typed).settings == stored


def test_unfinished_and_wrong_settings_are_kept_as_they_are():
    draft = {
        "id": "n",
        "op": "join",
        "from": [None, "b"],
        "how": "outer",
        "keys": [["a", None]],
        "oops": None,
    }
    assert canvas(draft).dump()["nodes"] == [draft]


def test_a_dump_is_json_that_parses_to_the_same_dump():
    first = canvas(
        {
            "id": "n",
            "op": "formula",
            "from": ["a", None],
            "position": [1.6, -2],
            "columns": {"z": "1", "a": "z"},
        },
        notes=[{"id": "note_1", "text": "Check", "position": [0, 0], "size": [200, 80]}],
    ).dump()
    assert (first["nodes"][0]["from"], first["nodes"][0]["position"]) == (["a"], [2, -2])
    assert json.dumps(CanvasDefinition.parse(json.loads(json.dumps(first))).dump()) == json.dumps(first)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([{"id": "a", "op": "magic"}], r"nodes\[0\].op: “magic” is not an operator. Use one of: input"),
        ([{"id": "A b", "op": "input"}], r"nodes\[0\].id: “A b” is not a code"),
        ([{"id": "a", "op": "input"}] * 2, "2 nodes have the id “a”"),
        ([{"id": id, "op": "input"} for id in "abc"], "at most 2 nodes; this has 3"),
    ],
)
def test_a_malformed_canvas_is_refused(nodes, message, settings):
    settings.CANVAS_NODES = 2
    with pytest.raises(Invalid, match=message):
        canvas(*nodes)


def test_a_definition_is_read_without_the_data_libraries():
    code = """import sys, django
django.setup()
import etl.canvas.definition
print(*{"duckdb", "pandas", "pyarrow", "sqlglot"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
