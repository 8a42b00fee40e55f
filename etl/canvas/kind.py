from collections.abc import Iterable, Mapping

from django.utils.translation import gettext_lazy as _

from etl.canvas.code import code_in
from etl.canvas.definition import CanvasDefinition, Node
from etl.canvas.resolution import Resolved, check_canvas, feeding_outputs, resolve
from etl.canvas.results import CanvasRun, declaration
from etl.canvas.scopes import scanned, structure_scope
from etl.operators import OPERATORS
from etl.operators.base import Scope
from scheduling.code import Code
from scheduling.context import RunContext
from scheduling.functions.calling import macros_of_run
from scheduling.functions.definition import KIND, functions_of
from scheduling.kinds import JobKind, Part, Result, Sources, Use
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import Finding
from workbench.engine.lineage import Flow, Named, trace
from workbench.engine.withholding import fields_needed
from workbench.projects.models import Project, User


class CanvasKind(JobKind[CanvasDefinition]):
    name = "etl"
    label = _("Smart ETL")
    icon = "schema"
    definition = CanvasDefinition
    list_view = "canvases"
    page_view = "canvas"
    edit_view = "canvas_edit"
    compare_view = "canvas_compare"

    def inputs(self, definition: CanvasDefinition) -> list[Use]:
        return _uses(definition, "input")

    def outputs(self, definition: CanvasDefinition) -> list[Use]:
        return _uses(definition, "output")

    def parts(self, definition: CanvasDefinition) -> list[Part]:
        return [Part(KIND, name) for node in definition.nodes for name in node.calls]

    def code(self, definition: CanvasDefinition) -> list[Code]:
        return list(code_in(definition.nodes))

    def check(self, definition: CanvasDefinition, project: Project, sources: Sources) -> list[Finding]:
        return check_canvas(definition.nodes, _scope(definition, sources))

    def declare(self, definition: CanvasDefinition, project: Project, sources: Sources) -> list[Declaration]:
        resolved = resolve(_working(definition), _scope(definition, sources))
        return [declaration(node, project) for node in resolved.values() if node.node.op == "output"]

    def lineage(self, definition: CanvasDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        nodes, scope = _working(definition), _scope(definition, sources)
        outputs = (each for each in resolve(nodes, scope).values() if each.node.op == "output")
        written = ((each.settings.dataset, each.table.relation) for each in outputs if each.table)
        return trace(written, scanned(nodes, scope))

    def fields_read(
        self, definition: CanvasDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        nodes, scope = _working(definition), _scope(definition, sources)
        return fields_read(resolve(nodes, scope), scanned(nodes, scope))

    def run(self, definition: CanvasDefinition, context: RunContext) -> list[Result]:
        return CanvasRun(_working(definition), context, macros_of_run(definition, context)).results()

    def expandable(self, definition: CanvasDefinition) -> object:
        return [node.settings.get(OPERATORS[node.op].expands) for node in _working(definition)]

    def runs_as(self, project: Project, owner: User) -> User:
        return owner


def fields_read(resolved: Mapping[str, Resolved], inputs: Named) -> dict[str, set[str]]:
    """A run computes its outputs, and the audits of every node."""
    tables = [(each.node.op, each.table) for each in resolved.values() if each.table]
    outputs = [table.relation.plan for op, table in tables if op == "output"]
    audits = [audit.plan for _, table in tables for audit in table.audits if audit.in_runs]
    return fields_needed([*outputs, *audits], inputs)


def _scope(definition: CanvasDefinition, sources: Sources) -> Scope:
    return structure_scope(sources.__getitem__, functions_of(definition))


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
