from datetime import date
from typing import Literal

from scheduling.calendars.finding import find_calendar
from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.kinds import DatedInput, JobKind, Output, Sources, Use
from scheduling.misfits import explain
from scheduling.models import Job
from tags.offline import lowering
from tags.offline.fields import check_logic, field_notes
from tags.offline.logic import Logic
from tags.offline.windows import union
from workbench.catalog import reading
from workbench.catalog.datasets import Declaration
from workbench.catalog.writing import Content
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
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

    def lineage(self, definition: OfflineDefinition, project: Project, sources: Sources) -> list[Flow]:
        entity = definition.entity.field
        pairs = [(entity, entity), *((metric.field, metric.name) for metric in definition.metrics)]
        return [Flow(definition.source, field, definition.code, name) for field, name in pairs]

    def run(self, definition: OfflineDefinition, context: RunContext) -> list[Output]:
        from tags.offline.computation import compute  # Only work on rows imports the data stack.

        source = context.read(definition.source)
        if findings := lowering.check(definition, source.relation):
            raise UserError(explain([source.dataset], findings))
        computed = compute(
            definition, source.relation, context.macros, context.engine, context.stage.budget, find_calendar
        )
        for note in computed.notes():
            context.log(note)
        files = context.stage.write(computed.fields, [computed.table])
        return [
            Output(
                definition.code, Content(computed.fields, files, report=computed.notes()), [source.dataset]
            )
        ]

    def dated_inputs(self, definition: OfflineDefinition, day: date) -> list[DatedInput]:
        """Raises `UserError` if a window runs out of its calendar."""
        if not definition.date:
            return []
        windows = lowering.metric_days(definition, day, find_calendar)
        spans = tuple((days.first, days.last) for days in union(d for window in windows for d in window))
        return [DatedInput(definition.source, definition.date.field, definition.date.format, spans)]

    def expandable(self, definition: OfflineDefinition) -> object:
        return definition.dump().get("filter")

    def suggest_date(self, definition: OfflineDefinition, job: Job, user: User) -> date:
        from tags.offline.previews import day_with_data

        return day_with_data(user, job.project, definition.source, definition.date)
