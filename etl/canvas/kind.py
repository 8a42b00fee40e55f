from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from etl.canvas.definition import CanvasDefinition, Node
from etl.canvas.resolution import Resolved, check_canvas, feeding_outputs, resolve, upstream
from etl.canvas.scopes import data_scope, structure_scope
from etl.operators import OPERATORS
from etl.operators.base import Remark
from etl.operators.output import OutputSettings
from scheduling.context import RunContext
from scheduling.kinds import JobKind, Output, Sources, Use
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.catalog.reading import Snapshot
from workbench.catalog.writing import Content
from workbench.engine.errors import Finding
from workbench.projects.models import Project, User

if TYPE_CHECKING:
    import pyarrow as pa


class CanvasKind(JobKind[CanvasDefinition]):
    name = "etl"
    label = "Smart ETL"
    definition = CanvasDefinition
    list_view = "canvases"
    page_view = "canvas"
    edit_view = "canvas_edit"
    compare_view = "canvas_compare"

    def inputs(self, definition: CanvasDefinition) -> list[Use]:
        return _uses(definition, "input")

    def outputs(self, definition: CanvasDefinition) -> list[Use]:
        return _uses(definition, "output")

    def check(self, definition: CanvasDefinition, project: Project, sources: Sources) -> list[Finding]:
        return check_canvas(definition.nodes, structure_scope(sources.__getitem__))

    def declare(self, definition: CanvasDefinition, project: Project, sources: Sources) -> list[Declaration]:
        resolved = resolve(_working(definition), structure_scope(sources.__getitem__))
        return [_declaration(node, project) for node in resolved.values() if node.node.op == "output"]

    def run(self, definition: CanvasDefinition, context: RunContext) -> list[Output]:
        return _CanvasRun(_working(definition), context).outputs()

    def expandable(self, definition: CanvasDefinition) -> object:
        return [node.settings.get(OPERATORS[node.op].expands) for node in _working(definition)]

    def runs_as(self, project: Project, owner: User) -> User:
        return owner


def _working(definition: CanvasDefinition) -> list[Node]:
    """The nodes that feed an output. The rest may be unfinished."""
    ids = feeding_outputs(definition.nodes)
    return [node for node in definition.nodes if node.id in ids]


def _uses(definition: CanvasDefinition, op: str) -> list[Use]:
    """Inputs that feed nothing count too: once published, they can be previewed as the owner."""
    return [
        Use(reference, ("nodes", at, "dataset"))
        for at, node in enumerate(definition.nodes)
        if node.op == op and (reference := str(node.settings.get("dataset") or ""))
    ]


def _declaration(output: Resolved, project: Project) -> Declaration:
    settings, table = output.settings, output.table
    assert isinstance(settings, OutputSettings)
    assert table
    # A lookup table serves its own project alone, which must stay free to delete it.
    notes = {
        name: note
        if note.lookup is None or note.lookup.project_id == project.pk
        else replace(note, lookup=None)
        for name, note in table.notes.items()
    }
    name, folder = settings.name or settings.dataset, settings.folder
    return Declaration(settings.dataset, name, "", table.relation.fields, notes, folder, settings.accelerate)


class _CanvasRun:
    def __init__(self, nodes: list[Node], context: RunContext) -> None:
        self.nodes, self.context = nodes, context
        self.sources: dict[str, Dataset] = {}
        self.made: list[Output] = []

    def outputs(self) -> list[Output]:
        from etl.canvas.running import NodeFailed, run_canvas  # Only work on rows imports the data stack.

        context = self.context
        try:
            resolved = resolve(self.nodes, data_scope(self._read, context.macros))
            run_canvas(
                resolved, self._write, context.engine, context.stage.budget, self._report, self._remark
            )
        except NodeFailed as failure:
            context.report_step(failure.node_id, {"error": failure.cause})
            raise
        return self.made

    def _read(self, reference: str) -> Snapshot:
        snapshot = self.context.read(reference)
        self.sources[reference] = snapshot.dataset
        return snapshot

    def _write(self, output: Resolved, tables: Iterator["pa.Table"]) -> None:
        declared = _declaration(output, self.context.run.job.project)
        files = self.context.stage.write(declared.fields, tables, declared.partition_by)
        above = upstream(self.nodes, output.node.id)
        sources = [
            self.sources[n.settings["dataset"]] for n in self.nodes if n.op == "input" and n.id in above
        ]
        self.made.append(
            Output(declared.code, Content(declared.fields, files, declared.partition_by), sources)
        )

    def _report(self, node_id: str, rows: int, seconds: float) -> None:
        self.context.report_step(node_id, {"rows": rows, "seconds": round(seconds, 3)})

    def _remark(self, node_id: str, remark: Remark) -> None:
        self.context.log(f"{node_id}: {remark.text}")
