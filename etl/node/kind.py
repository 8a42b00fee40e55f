from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.canvas.kind import CanvasKind, fields_read
from etl.canvas.resolution import Resolved
from etl.canvas.results import CanvasRun
from etl.canvas.scopes import scanned, structure_scope
from etl.node import targets
from etl.node.adapting import Adapted
from etl.node.dating import dated_input
from etl.node.examining import Examiner
from etl.node.settings import EtlSettings, Replacement
from etl.node.tracing import flows_of
from etl.operators import OPERATORS
from etl.operators.base import Scope
from scheduling.context import RunContext
from scheduling.functions.calling import macros_of_run
from scheduling.functions.definition import functions_of
from scheduling.kinds import DatedInput, Result, Sources, Update, Use
from scheduling.models import Job
from scheduling.workflows.nodes import Examination, NodeKind, Step, Tables
from workbench.catalog import merging
from workbench.engine.errors import Invalid, UserError
from workbench.engine.lineage import Flow
from workbench.engine.macros import Macros

if TYPE_CHECKING:
    import pyarrow as pa

EtlStep = Step[EtlSettings]


class EtlNode(NodeKind[EtlSettings]):
    key = CanvasKind.name
    noun = CanvasKind.label
    help = _("Runs a canvas, if you like on other inputs and into other datasets.")
    settings = EtlSettings
    leads = True

    def refusal(self, job: Job) -> str:
        return (
            ""
            if job.kind_name == self.key
            else gettext("{job} is not a Smart ETL. Name it with the key “job”.").format(job=job)
        )

    def reads(self, step: EtlStep) -> list[Use]:
        if not step.pinned:
            named = {id: change.dataset for id, change in step.settings.inputs.items()}
        else:
            named = {node.id: node.settings["dataset"] for node in _adapted(step).nodes if node.op == "input"}
        return [Use(reference, ("inputs", id, "dataset")) for id, reference in named.items() if reference]

    def writes(self, step: EtlStep) -> list[Use]:
        if not step.pinned:
            return []
        adapted = _adapted(step)
        own = (node for node in adapted.of_op("output") if adapted.settlement(node) == "own")
        return [Use(node.settings["dataset"], ("outputs", node.id)) for node in own]

    def targets(self, step: EtlStep) -> list[Use]:
        return [
            Use(wanted.dataset, ("outputs", id, "dataset"))
            for id, wanted in step.settings.outputs.items()
            if isinstance(wanted, Replacement)
        ]

    def replaces(self, step: EtlStep) -> list[Use]:
        full = [
            each
            for each in step.settings.outputs.values()
            if isinstance(each, Replacement) and each.mode == "full"
        ]
        return self.writes(step) + [Use(each.dataset, ()) for each in full]

    def accepts_frozen(self, step: EtlStep) -> bool:
        return step.settings.accept_frozen

    def examine(self, step: EtlStep, tables: Tables) -> Examination:
        examination = Examiner(_adapted(step), tables).examine()
        if tables.foresees(step.job):
            draft = step.job.pin_revisions(step.job.draft.definition, step.job.draft.author)
            drafted = Adapted(step.job, draft.nodes, step.settings, functions_of(draft))
            examination.details["drafted"] = Examiner(drafted, tables).examine().details["outputs"]
        return examination

    def lineage(self, step: EtlStep, sources: Sources) -> Iterable[Flow]:
        return flows_of(_adapted(step), sources)

    def fields_read(self, step: EtlStep, sources: Sources) -> dict[str, set[str]]:
        adapted = _adapted(step)
        scope = structure_scope(sources.__getitem__, adapted.functions)
        return fields_read(adapted.resolve(adapted.nodes, scope), scanned(adapted.nodes, scope))

    def run(self, step: EtlStep, context: RunContext) -> Sequence[Result]:
        run = context.run
        if run.pk and run.root.revision.definition.owner != context.user.username:
            raise UserError(f"{step.job} has changed hands since this run was made. Run the workflow again.")
        return _NodeRun(_adapted(step), context, macros_of_run(step.revision.definition, context)).results()

    def expandable(self, step: EtlStep) -> object:
        adapted, dumped = _adapted(step), step.settings.dump()
        return [
            [node.settings.get(OPERATORS[node.op].expands) for node in adapted.nodes],
            [dumped.get("inputs", {}).get(node.id, {}).get("filter") for node in adapted.nodes],
            [wanted.dump().get("clean") for _, wanted in adapted.replacements()],
        ]

    def dated_inputs(self, step: EtlStep, macros: Macros) -> list[DatedInput]:
        adapted = _adapted(step)
        filters = ((node, adapted.change(node).filter) for node in adapted.nodes if node.op == "input")
        dated = (dated_input(node.settings["dataset"], rule, macros) for node, rule in filters if rule)
        return list(filter(None, dated))


def _adapted(step: EtlStep) -> Adapted:
    canvas = step.revision.definition
    return Adapted(step.job, canvas.nodes, step.settings, functions_of(canvas))


class _NodeRun(CanvasRun):
    def __init__(self, adapted: Adapted, context: RunContext, macros: Macros) -> None:
        super().__init__(adapted.nodes, context, macros)
        self.adapted = adapted

    def resolve(self, scope: Scope) -> dict[str, Resolved]:
        for node in (node for node in self.nodes if node.op == "input"):
            try:
                self.adapted.table(node, scope)
            except Invalid as invalid:
                found, reference = invalid.findings[0], node.settings["dataset"]
                part = {"filter": gettext("The filter"), "fields": gettext("The field mapping")}.get(
                    str(found.place[0])
                )
                cause = (
                    gettext("{part} of {reference} cannot be applied. {message}").format(
                        part=part, reference=reference, message=found.message
                    )
                    if part
                    else found.message
                )
                raise UserError(cause) from None
        return self.adapted.resolve(self.nodes, scope)

    def write(self, output: Resolved, tables: Iterator["pa.Table"]) -> None:
        wanted = self.adapted.settlement(output.node)
        if not isinstance(wanted, Replacement):
            super().write(output, tables)
            return
        assert output.table
        table, fields = self.context.target(wanted.dataset), output.table.relation.fields
        if findings := list(targets.misfits(wanted, fields, table)):
            raise UserError(" ".join(finding.message for finding in findings))
        names = targets.mapping(wanted, fields)
        batch = merging.stage_batch(self.context.stage, merging.Target.of(table), fields, tables, names)
        writer = f"{self.context.run.root.job} {self.context.run.node}"
        self.made.append(Update(table, batch, wanted.mode, wanted.clean, writer, self.sources_of(output)))
