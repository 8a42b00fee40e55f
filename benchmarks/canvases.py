"""Canvases over stored files. Their code is imported late, since it needs Django to be set up."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from benchmarks.orders import FIRST_DAY
from benchmarks.sites import set_up
from benchmarks.stored import Stored
from workbench.engine.macros import Macros
from workbench.engine.types import INTEGER, Field

if TYPE_CHECKING:
    from etl.canvas.resolution import Resolved


def start_site(_: object, home: Path) -> None:
    """As a server or a worker is once it has met its first formula."""
    set_up(home)
    nodes: list[dict[str, Any]] = [
        {"id": "empty", "op": "input", "dataset": "empty"},
        {"id": "first", "op": "formula", "from": ["empty"], "columns": {"y": "abs(x)"}},
    ]
    resolved(nodes, {"empty": Stored((Field("x", INTEGER),), [])})


def resolved(nodes: Sequence[dict[str, Any]], datasets: Mapping[str, Stored]) -> dict[str, "Resolved"]:
    from etl.canvas.definition import Node
    from etl.canvas.resolution import resolve
    from etl.operators.base import Scope, Table

    scope = Scope(Macros(FIRST_DAY), lambda code: Table(datasets[code].relation))
    return resolve([Node.parse(node) for node in nodes], scope)
