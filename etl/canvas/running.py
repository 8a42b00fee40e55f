"""Runs the nodes of a resolved canvas as stages, so that each is counted, timed and blamed on its own."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext

from etl.canvas.resolution import Resolved, feeding_outputs, upstream
from etl.operators.base import Audit, Remark
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.failures import OutOfMemory

if TYPE_CHECKING:
    import pyarrow as pa

Tables = Iterator["pa.Table"]
Consumers = Mapping[str, Callable[[Tables], None]]
Report = Callable[[str, int, float], None]


class NodeFailed(UserError):
    def __init__(self, node_id: str, cause: str) -> None:
        super().__init__(gettext("Node “{node_id}”: {cause}").format(node_id=node_id, cause=cause))
        self.node_id, self.cause = node_id, cause


def run_canvas(
    resolved: Mapping[str, Resolved],
    write: Callable[[Resolved, Tables], None],
    engine: Engine,
    budget: Budget,
    report: Report,
    remark: Callable[[str, Remark], None],
) -> None:
    """Runs the nodes that feed outputs. A node's seconds include those of its audits."""
    needed = feeding_outputs([each.node for each in resolved.values()])
    writers = {id: partial(write, each) for id, each in resolved.items() if each.node.op == "output"}
    _run([each for id, each in resolved.items() if id in needed], writers, engine, budget, report, remark)


def try_out(resolved: Mapping[str, Resolved], node_id: str, budget: Budget) -> tuple[int, list[Remark]]:
    """A node's row count and remarks. It goes as a run does, so it fails at the node where a run would."""
    needed = upstream([each.node for each in resolved.values()], node_id)
    nodes = [each for id, each in resolved.items() if id in needed]
    counts: dict[str, int] = {}
    remarks: list[Remark] = []

    def report(id: str, rows: int, seconds: float) -> None:
        counts[id] = rows

    def remark(id: str, found: Remark) -> None:
        if id == node_id:
            remarks.append(found)

    # Stored rows cannot fail, so an input is only counted.
    consumers = {} if resolved[node_id].node.op == "input" else {node_id: _ignore}
    _run(nodes, consumers, Engine.DUCKDB, budget, report, remark, previewed=node_id)
    return counts[node_id], remarks


def _ignore(*_: object) -> None:
    pass


def _run(
    nodes: list[Resolved],
    consumers: Consumers,
    engine: Engine,
    budget: Budget,
    report: Report,
    remark: Callable[[str, Remark], None],
    previewed: str = "",
) -> None:
    from workbench.engine.stages import Stage, StageFailed, run_stages

    # A node's stages are its audits and then itself, and all go by its id.
    stages: dict[str, list[Stage]] = {}
    for each in nodes:
        id = each.node.id
        if not each.table:
            raise NodeFailed(id, " ".join(finding.message for finding in each.findings))
        audits = [audit for audit in each.table.audits if audit.in_runs or id == previewed]
        stages[id] = [Stage(id, audit.plan, partial(_judge, audit, partial(remark, id))) for audit in audits]
        stages[id].append(Stage(id, each.table.relation.plan, consumers.get(id)))
    times: dict[str, list[float]] = {id: [] for id in stages}

    def ended(id: str, rows: int, seconds: float) -> None:
        times[id].append(seconds)
        if len(times[id]) == len(stages[id]):
            report(id, rows, sum(times[id]))

    try:
        run_stages([stage for own in stages.values() for stage in own], engine, budget, ended)
    except StageFailed as failure:
        if previewed and isinstance(failure.__cause__, OutOfMemory):
            raise failure.__cause__ from None
        raise NodeFailed(failure.name, str(failure)) from failure


def _judge(audit: Audit, remark: Callable[[Remark], None], tables: Tables) -> None:
    rows = [
        row for table in tables for row in zip(*(each.to_pylist() for each in table.columns), strict=True)
    ]
    for found in audit.judge(rows):
        remark(found)
