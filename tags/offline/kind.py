from datetime import date
from typing import Literal

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.kinds import JobKind, Sources, Use
from scheduling.models import Job
from tags.offline import lowering
from tags.offline.logic import Logic, Metric
from workbench.catalog import datasets, lookups, reading
from workbench.catalog.datasets import Declaration, Note
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Content
from workbench.engine.errors import Finding, UserError
from workbench.engine.plan import Function
from workbench.engine.types import Type
from workbench.projects.models import Project, User


class _Header(JobDefinition):
    method: Literal["form"]


class OfflineDefinition(Logic, _Header):
    pass


class OfflineKind(JobKind[OfflineDefinition]):
    name = "dataset"
    label = "Offline dataset"
    icon = "sum"
    definition = OfflineDefinition
    list_view = "offline_datasets"
    page_view = "offline_dataset"
    edit_view = "offline_edit"

    def inputs(self, definition: OfflineDefinition) -> list[Use]:
        return [Use(definition.source, ("source",))]

    def check(self, definition: OfflineDefinition, project: Project, sources: Sources) -> list[Finding]:
        return check_logic(definition, project, sources[definition.source])

    def declare(self, definition: OfflineDefinition, project: Project, sources: Sources) -> list[Declaration]:
        project.entity_types.get_or_create(code=definition.entity.type)
        source = sources[definition.source]
        fields = lowering.output_fields(definition, reading.structure(source))
        notes = field_notes(definition, project, source)
        return [
            Declaration(
                definition.code, definition.title, definition.description, fields, notes, per_date=True
            )
        ]

    def run(self, definition: OfflineDefinition, context: RunContext) -> dict[str, Content]:
        from tags.offline.computation import compute  # Only work on rows imports the data stack.

        source = context.read(definition.source).relation
        computed = compute(definition, source, context.macros, context.engine, context.stage.budget)
        for note in computed.notes():
            context.log(note)
        files = context.stage.write(computed.fields, [computed.table])
        return {definition.code: Content(computed.fields, files, report=computed.notes())}

    def suggest_date(self, definition: OfflineDefinition, job: Job, user: User) -> date:
        from tags.offline.previews import day_with_data

        return day_with_data(user, job.project, definition.source, definition.date)


def check_logic(logic: Logic, project: Project, source: Dataset) -> list[Finding]:
    structure = reading.structure(source)
    if findings := lowering.check(logic, structure):
        return findings
    for at, field in enumerate(lowering.output_fields(logic, structure)[1:]):
        try:
            _check_lookup(logic.metrics[at], field.type, project)
        except UserError as error:
            findings.append(Finding(("metrics", at, "lookup"), str(error)))
    return findings


def _check_lookup(metric: Metric, type: Type, project: Project) -> None:
    if metric.lookup:
        lookup = project.lookup_tables.filter(code=metric.lookup).first()
        if lookup is None:
            raise UserError(f"There is no lookup table “{metric.lookup}” in {project.code}.")
        lookups.check_fits(lookup, type)


def field_notes(logic: Logic, project: Project, source: Dataset) -> dict[str, Note]:
    shown = {heading.name: heading for heading in datasets.headings(source)}
    tables = {lookup.code: lookup for lookup in project.lookup_tables.all()}
    notes = {logic.entity.field: Note(shown[logic.entity.field].comment, is_identifier=True)}
    for metric in logic.metrics:
        is_identifier = metric.function in (Function.MIN, Function.MAX) and shown[metric.field].is_identifier
        notes[metric.name] = Note(metric.description, is_identifier, tables.get(metric.lookup or ""))
    return notes
