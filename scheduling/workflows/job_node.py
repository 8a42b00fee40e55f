"""A node that runs another job as it is. That job keeps its own schedule, outputs and permissions."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Result, Sources, Use
from scheduling.models import Job
from scheduling.runs import require_runnable
from scheduling.workflows.nodes import NODE_KINDS, Examination, NodeKind, NodeSettings, Step, Tables
from workbench.engine.definitions import Code
from workbench.engine.lineage import Flow
from workbench.engine.macros import Macros


class JobSettings(NodeSettings):
    job: Code


class JobNode(NodeKind[JobSettings]):
    key = noun = "job"
    help = _("Runs a published job as it is. The job keeps its own schedule.")
    settings = JobSettings

    def refusal(self, job: Job) -> str:
        if job.kind.has_nodes:
            return gettext(
                "{job} is a workflow, which cannot be a node. Make one depend on the other."
            ).format(job=job)
        if not job.kind.computes:
            return gettext("{job} has no runs, so it cannot be a node.").format(job=job)
        if job.kind_name in NODE_KINDS:
            return gettext("{job} is a {label}. Name it with the key “{kind_name}”.").format(
                job=job, label=job.kind.label, kind_name=job.kind_name
            )
        return ""

    def reads(self, step: Step[JobSettings]) -> list[Use]:
        uses = step.job.kind.awaited(step.revision.definition) if step.pinned else []
        return [Use(use.reference, ("job",)) for use in uses]

    def writes(self, step: Step[JobSettings]) -> list[Use]:
        if not (step.pinned and step.job.kind.has_runs(step.revision.data)):
            return []
        kind, definition = step.job.kind, step.revision.definition
        return [
            Use(use.reference, ("job",)) for use in (*kind.outputs(definition), *kind.targets(definition))
        ]

    def examine(self, step: Step[JobSettings], tables: Tables) -> Examination:
        names = {"reads": self.reads(step), "writes": self.writes(step)}
        details = {key: sorted({use.reference for use in uses}) for key, uses in names.items()}
        return Examination(summary=str(step.job.kind.label), details=details)

    def lineage(self, step: Step[JobSettings], sources: Sources) -> Iterable[Flow]:
        kind = step.job.kind
        return kind.lineage(step.revision.definition, step.project, sources) if self.writes(step) else []

    def run(self, step: Step[JobSettings], context: RunContext) -> Sequence[Result]:
        require_runnable(context.run.root.job.owner, step.job)
        return step.job.kind.run(step.revision.definition, context)

    def expandable(self, step: Step[JobSettings]) -> object:
        return step.job.kind.expandable(step.revision.definition)

    def dated_inputs(self, step: Step[JobSettings], macros: Macros) -> list[DatedInput]:
        return step.job.kind.dated_inputs(step.revision.definition, macros.business_date)
