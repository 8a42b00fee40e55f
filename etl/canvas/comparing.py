"""Two revisions of a canvas, drawn as one."""

from typing import Any

from etl.canvas.definition import CanvasDefinition, Node
from scheduling.yaml_text import difference


def overlay(old: CanvasDefinition, new: CanvasDefinition) -> tuple[CanvasDefinition, dict[str, Any]]:
    """The new one with the nodes that it lost, and what happened to each node."""
    before, after = ({node.id: node for node in definition.nodes} for definition in (old, new))
    removed = [node for node in old.nodes if node.id not in after]
    changes = {id: _change(before.get(id), after.get(id)) for id in before | after}
    return new.model_copy(update={"nodes": [*new.nodes, *removed]}), changes


def _change(old: Node | None, new: Node | None) -> dict[str, Any]:
    before, after = _meaning(old), _meaning(new)
    same = repr(before) == repr(after)  # Unlike ==, this sees the order of a formula node's columns.
    return {
        "change": "added" if old is None else "removed" if new is None else "" if same else "changed",
        "lines": difference(before, after),
        "before": old.inputs if old else [],
        "after": new.inputs if new else [],
    }


def _meaning(node: Node | None) -> dict[str, Any]:
    return {key: value for key, value in node.dump().items() if key != "position"} if node else {}
