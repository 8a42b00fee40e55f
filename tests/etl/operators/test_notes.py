from dataclasses import replace

import pytest

from etl.canvas.resolution import resolve
from tests.etl.support import Data, apply, node, scope_of, source
from workbench.catalog.datasets import Note
from workbench.catalog.models import LookupTable

LEFT = Data("id integer, x integer", comments={"x": "Left x"})
RIGHT = Data("id integer, x integer", comments={"id": "Right id", "x": "Right x"})
METRICS = [{"name": name, "function": name, "field": "x"} for name in ("max", "count")]


@pytest.mark.parametrize(
    ("op", "settings", "inputs", "comments"),
    [
        ("select", {"fields": [{"field": "x", "name": "y"}]}, [LEFT], {"y": "Left x"}),
        ("formula", {"columns": {"y": "x", "z": "x + 1"}}, [LEFT], {"x": "Left x", "y": "Left x"}),
        ("group", {"metrics": METRICS}, [LEFT], {"max": "Left x"}),
        (
            "join",
            {"keys": [["id", "id"]]},
            [LEFT, RIGHT],
            {"id": "Right id", "x": "Left x", "x_right": "Right x"},
        ),
        ("union", {}, [LEFT, RIGHT], {"id": "Right id", "x": "Left x"}),
        ("sql", {"sql": "SELECT x AS y, x + 1 AS x FROM a"}, [LEFT], {"y": "Left x"}),
        (
            "output",
            {"dataset": "o", "comments": {"x": "", "gone": "?"}},
            [RIGHT],
            {"id": "Right id", "x": ""},
        ),
    ],
)
def test_a_comment_follows_its_field(op, settings, inputs, comments):
    notes = apply(None, op, settings, *inputs).table.notes
    assert {name: note.comment for name, note in notes.items()} == comments


def test_a_lookup_table_survives_an_edited_comment_but_not_a_change_of_type():
    note = Note("Code", True, LookupTable())
    nodes = [
        source("a"),
        node("text", "cast", "a", fields=[{"field": "x", "type": "text"}]),
        node("out", "output", "text", dataset="o", comments={"id": "Key"}),
    ]
    scope = scope_of({"a": replace(LEFT.store(None), notes={"id": note, "x": note})})
    assert resolve(nodes, scope)["out"].table.notes == {
        "id": replace(note, comment="Key"),
        "x": Note("Code", True),
    }
