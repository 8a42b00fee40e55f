"""Runs a canvas on the rows of its inputs, and stages what its outputs give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from etl.canvas.definition import Node
from etl.canvas.resolution import Resolved, resolve, upstream
from etl.canvas.scopes import data_scope
from etl.operators.base import Remark, Scope
from etl.operators.output import OutputSettings
from scheduling.context import RunContext
from scheduling.kinds import Output, Result
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.catalog.reading import Snapshot
from workbench.catalog.writing import Content
from workbench.engine.macros import Macros
from workbench.projects.models import Project

if TYPE_CHECKING:
    import pyarrow as pa


def declaration(output: Resolved, project: Project) -> Declaration:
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


class CanvasRun:
    def __init__(self, nodes: list[Node], context: RunContext, macros: Macros) -> None:
        self.nodes, self.context, self.macros = nodes, context, macros
        self.sources: dict[str, Dataset] = {}
        self.made: list[Result] = []

    def results(self) -> list[Result]:
        from etl.canvas.running import NodeFailed, run_canvas  # Only work on rows imports the data stack.

        context = self.context
        try:
            resolved = self.resolve(data_scope(self._read, self.macros))
            run_canvas(resolved, self.write, context.engine, context.stage.budget, self._report, self._remark)
        except NodeFailed as failure:
            context.report_step(failure.node_id, {"error": failure.cause})
            raise
        return self.made

    def resolve(self, scope: Scope) -> dict[str, Resolved]:
        return resolve(self.nodes, scope)

    def write(self, output: Resolved, tables: Iterator["pa.Table"]) -> None:
        declared = declaration(output, self.context.run.job.project)
        files = self.context.stage.write(declared.fields, tables, declared.partition_by)
        content = Content(declared.fields, files, declared.partition_by)
        self.made.append(Output(declared.code, content, self.sources_of(output)))

    def sources_of(self, output: Resolved) -> list[Dataset]:
        above = upstream(self.nodes, output.node.id)
        return [self.sources[n.settings["dataset"]] for n in self.nodes if n.op == "input" and n.id in above]

    def _read(self, reference: str) -> Snapshot:
        snapshot = self.context.read(reference)
        self.sources[reference] = snapshot.dataset
        return snapshot

    def _report(self, node_id: str, rows: int, seconds: float) -> None:
        label = next((node.label for node in self.nodes if node.id == node_id), "")
        self.context.report_step(node_id, {"rows": rows, "seconds": round(seconds, 3), "label": label})

    def _remark(self, node_id: str, remark: Remark) -> None:
        self.context.log(f"{node_id}: {remark.text}")
