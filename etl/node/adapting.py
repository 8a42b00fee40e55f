"""A canvas as one node runs it: with the inputs that it has chosen, and without the outputs that it skips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from etl.canvas.definition import Node
from etl.canvas.resolution import Resolved, feeding_outputs, resolve, upstream
from etl.node.inputs import changed
from etl.node.settings import EtlSettings, InputChange, Replacement
from etl.operators.base import Scope, Table
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.engine.errors import placed
from workbench.engine.macros import Functions
from workbench.projects.codes import split_reference

UNCHANGED = InputChange()


@dataclass(frozen=True)
class Adapted:
    job: Job
    canvas: Sequence[Node]
    settings: EtlSettings
    functions: Functions

    def of_op(self, op: str) -> list[Node]:
        """Those that feed an output, skipped or not."""
        feeding = feeding_outputs(self.canvas)
        return [node for node in self.canvas if node.op == op and node.id in feeding]

    def change(self, node: Node) -> InputChange:
        return self.settings.inputs.get(node.id, UNCHANGED)

    def settlement(self, node: Node) -> str | Replacement:
        return self.settings.outputs.get(node.id, "own")

    def must_settle(self, output: Node) -> bool:
        """One day's rows must not overwrite a full table by default."""
        above = upstream(self.canvas, output.id)
        return any(self.change(node) != UNCHANGED for node in self.of_op("input") if node.id in above)

    @cached_property
    def nodes(self) -> list[Node]:
        """Those that run. An input names the dataset that is read."""
        written = [node.id for node in self.of_op("output") if self.settlement(node) != "skip"]
        needed = upstream(self.canvas, *written)
        return [self.repointed(node) for node in self.canvas if node.id in needed]

    def repointed(self, node: Node) -> Node:
        reference = node.op == "input" and self.change(node).dataset
        return node.with_settings({"dataset": reference}) if reference else node

    def original(self, input_id: str) -> Dataset | None:
        """What the canvas itself reads there, if this node reads something else."""
        node = next(node for node in self.canvas if node.id == input_id)
        if not self.change(node).dataset:
            return None
        home, code = split_reference(node.settings.get("dataset", ""), self.job.project)
        return self.job.inputs().filter(project__code=home, code=code).first()

    def table(self, node: Node, scope: Scope) -> Table:
        """What an input of `nodes` gives. Findings are placed within the node's change of it."""
        with placed("dataset"):
            read = scope.open_dataset(node.settings.get("dataset", ""))
        original = self.original(node.id)
        return changed(read, self.change(node), original.fields if original else None, scope.macros)

    def resolve(self, nodes: Sequence[Node], scope: Scope) -> dict[str, Resolved]:
        """Two inputs may read one dataset through different filters, so each is opened by its id."""
        inputs = {node.id: node for node in nodes if node.op == "input"}
        by_id = replace(scope, open_dataset=lambda id: self.table(inputs[id], scope))
        return resolve([n.with_settings({"dataset": n.id}) if n.id in inputs else n for n in nodes], by_id)

    def replacements(self) -> Iterator[tuple[Node, Replacement]]:
        for node in self.of_op("output"):
            if isinstance(wanted := self.settlement(node), Replacement):
                yield node, wanted
