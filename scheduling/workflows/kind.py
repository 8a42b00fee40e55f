from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import parameters
from scheduling.context import RunContext
from scheduling.kinds import DatedInput, JobKind, Result, Sources, Use
from scheduling.models import Job
from scheduling.workflows import rights
from scheduling.workflows.definition import WorkflowDefinition
from scheduling.workflows.examining import examine, findings_of
from scheduling.workflows.nodes import Examination, Step
from scheduling.workflows.traffic import outside_reads
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
from workbench.engine.macros import parameters_in
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User

if TYPE_CHECKING:
    from scheduling.submission.subject import Submission


class WorkflowKind(JobKind[WorkflowDefinition]):
    name = "workflow"
    label = _("Workflow")
    icon = "git-fork"
    definition = WorkflowDefinition
    list_view = "workflows"
    page_view = "workflow"
    edit_view = "workflow_edit"
    has_nodes = True

    def inputs(self, definition: WorkflowDefinition) -> list[Use]:
        """What it writes is among them: an update reads the stored rows, and keeps their structure."""
        return _placed(definition.steps(), lambda step: step.kind.reads(step)) + self.targets(definition)

    def awaited(self, definition: WorkflowDefinition) -> list[Use]:
        return [_place(step, use) for step, use in _outside_reads(definition)]

    def outputs(self, definition: WorkflowDefinition) -> list[Use]:
        return []

    def targets(self, definition: WorkflowDefinition) -> list[Use]:
        return _placed(definition.steps(), lambda step: [*step.kind.writes(step), *step.kind.targets(step)])

    def uses(self, definition: WorkflowDefinition) -> list[Use]:
        named = (
            (at, node.kind.key, node.settings[node.kind.key]) for at, node in enumerate(definition.nodes)
        )
        return [Use(code, ("nodes", at, key)) for at, key, code in named if code and isinstance(code, str)]

    def led(self, definition: WorkflowDefinition) -> list[Use]:
        return [Use(step.code, step.place) for step in definition.steps() if step.kind.leads]

    def frozen(self, definition: WorkflowDefinition) -> list[Use]:
        steps = [step for step in definition.steps() if step.pinned and step.kind.leads]
        own = _placed(steps, lambda step: step.job.kind.outputs(step.revision.definition))
        accepting = [step for step in steps if step.kind.accepts_frozen(step)]
        settled = self.targets(definition) + _placed(
            accepting, lambda step: step.job.kind.outputs(step.revision.definition)
        )
        return [use for use in own if use.reference not in {each.reference for each in settled}]

    def groundwork(self, definition: WorkflowDefinition, missing: Container[str]) -> WorkflowDefinition:
        return definition.only(*(step.id for step in definition.steps() if step.code not in missing))

    def check(self, definition: WorkflowDefinition, project: Project, sources: Sources) -> list[Finding]:
        return findings_of(definition, _examined(definition, project, sources))

    def check_rights(self, subject: "Submission") -> list[Finding]:
        return [
            finding.in_node(step.id).under(*step.place)
            for step in _definition_of(subject).steps()
            for finding in rights.lacking(subject.user, subject.job, subject.owner, step)
        ]

    def declare(
        self, definition: WorkflowDefinition, project: Project, sources: Sources
    ) -> list[Declaration]:
        return []

    def lineage(self, definition: WorkflowDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        return (flow for step in _working(definition) for flow in step.kind.lineage(step, sources))

    def fields_read(
        self, definition: WorkflowDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for step in (step for step in definition.steps() if step.pinned):
            named = {use.reference for use in step.kind.reads(step)}
            # A table that publishing is yet to register has no structure to plan on.
            read = step.kind.fields_read(step, sources) if named <= sources.keys() else {}
            for reference in named & sources.keys():
                every = (field.name for field in sources[reference].fields)
                found.setdefault(reference, set()).update(read.get(reference, every))
        return found

    def install(self, subject: "Submission") -> list[str]:
        definition, job, notes = _definition_of(subject), subject.job, []
        for examination in _examined(definition, job.project, subject.sources).values():
            for each in examination.registrations:
                notes.append(each.carry_out(job))
        for use in _placed(definition.steps(), lambda step: step.kind.targets(step)):
            if (table := subject.sources.get(use.reference)) and not access.can(job.owner, Action.OWN, table):
                access.grant(subject.user, table, job.owner, Action.OWN)
                notes.append(
                    gettext("{owner} gets a grant to own {table}, without which this cannot run.").format(
                        owner=job.owner, table=table
                    )
                )
        return notes + list(_orphaned_rows(definition, job))

    def run(self, definition: WorkflowDefinition, context: RunContext) -> Sequence[Result]:
        """Of one node, or of the whole, which only makes sure that no node will lack a parameter."""
        if context.run.parent:
            [step] = definition.steps()
            return step.kind.run(step, context)
        if unset := [name for name in self.parameters(definition) if name not in context.run.parameters]:
            raise UserError(
                f"The parameter ${{{unset[0]}}} has no value. Give it one in the run, or a default."
            )
        return []

    def dated_inputs(self, definition: WorkflowDefinition, day: date) -> list[DatedInput]:
        outside = {(step.id, use.reference) for step, use in _outside_reads(definition)}
        return [
            dated
            for step in _working(definition)
            for dated in step.kind.dated_inputs(
                step, parameters.macros_for(day, declared=definition.declared(step))
            )
            if (step.id, dated.reference) in outside
        ]

    def expandable(self, definition: WorkflowDefinition) -> object:
        return [step.kind.expandable(step) for step in _working(definition)]

    def parameters(self, definition: WorkflowDefinition) -> list[str]:
        known = parameters.defaults().keys() | definition.receives.keys()
        return [name for name in self.open_parameters(definition) if name not in known]

    def open_parameters(self, definition: WorkflowDefinition) -> list[str]:
        names = (
            name
            for step in _working(definition)
            for name in definition.left_open(step)
            if name not in definition.passed_to(step.id)
        )
        return list(dict.fromkeys(names))

    def global_parameters(self, definition: WorkflowDefinition) -> list[str]:
        return [
            name
            for step in _working(definition)
            for name in parameters_in(step.kind.expandable(step))
            if name not in definition.declared(step)
        ]

    def declared(self, definition: WorkflowDefinition) -> dict[str, str]:
        """Those of a node count only in that node's own run."""
        steps = definition.steps()
        return definition.declared(steps[0] if len(steps) == 1 else None)

    def runs_as(self, project: Project, owner: User) -> User:
        return owner


def _definition_of(subject: "Submission") -> WorkflowDefinition:
    assert isinstance(subject.definition, WorkflowDefinition)
    return subject.definition


def _orphaned_rows(definition: WorkflowDefinition, job: Job) -> Iterator[str]:
    """Warns of a node that takes a table over from one with another id."""
    before = job.revisions.exclude(pk=job.shown.pk).order_by("number").last()
    ids = {node.id for node in definition.nodes}
    for old in before.definition.steps() if before else ():
        for use in old.kind.targets(old) if old.id not in ids else ():
            if use.reference in {
                each.reference for step in definition.steps() for each in step.kind.targets(step)
            }:
                yield (
                    gettext(
                        "The node “{id}” is gone, so no rerun replaces its rows in {reference}. "
                        "Without a key or a cleaning rule, running their dates again adds them twice."
                    ).format(id=old.id, reference=use.reference)
                )


def _working(definition: WorkflowDefinition) -> list[Step[Any]]:
    return [step for step in definition.steps() if step.pinned and step.settings.flag == "normal"]


def _place(step: Step[Any], use: Use) -> Use:
    return Use(use.reference, (*step.place, *use.place))


def _placed(steps: Iterable[Step[Any]], uses: Callable[[Step[Any]], Iterable[Use]]) -> list[Use]:
    return [_place(step, use) for step in steps for use in uses(step)]


def _outside_reads(definition: WorkflowDefinition) -> list[tuple[Step[Any], Use]]:
    pinned = next(iter(definition.pins.values()), None)
    return list(outside_reads(definition, pinned.job.project)) if pinned else []


def _examined(definition: WorkflowDefinition, project: Project, sources: Sources) -> dict[str, Examination]:
    def find(reference: str) -> Dataset:
        if reference not in sources:
            raise UserError(
                gettext("There is no dataset {reference} yet. Put the node that registers it first.").format(
                    reference=reference
                )
            )
        return sources[reference]

    return examine(definition, project, find)
