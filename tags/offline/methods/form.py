"""Form Processing: metrics over windows of a table of events."""

from datetime import date

from scheduling.calendars.finding import find_calendar
from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Output, Sources, Use
from scheduling.misfits import explain
from tags.offline import lowering
from tags.offline.definitions import FormDefinition
from tags.offline.fields import check_logic, field_notes
from tags.offline.methods.base import Method
from tags.offline.windows import union
from workbench.catalog import reading
from workbench.catalog.datasets import Note
from workbench.catalog.writing import Content
from workbench.engine.conditions import fields_tested
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
from workbench.engine.types import Field
from workbench.projects.models import Project, User


class FormMethod(Method[FormDefinition]):
    label = "Form Processing"

    def inputs(self, definition: FormDefinition) -> list[Use]:
        return [Use(definition.source, ("source",))]

    def check(self, definition: FormDefinition, project: Project, sources: Sources) -> list[Finding]:
        return check_logic(definition, project, sources[definition.source])

    def structure(
        self, definition: FormDefinition, project: Project, sources: Sources
    ) -> tuple[tuple[Field, ...], dict[str, Note]]:
        source = sources[definition.source]
        fields = lowering.output_fields(definition, reading.structure(source))
        return fields, field_notes(definition, project, source)

    def lineage(self, definition: FormDefinition, project: Project, sources: Sources) -> list[Flow]:
        entity = definition.entity.field
        pairs = [(entity, entity), *((metric.field, metric.name) for metric in definition.metrics)]
        return [Flow(definition.source, field, definition.code, name) for field, name in pairs]

    def fields_read(
        self, definition: FormDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        named = {definition.entity.field, *(metric.field for metric in definition.metrics)}
        named |= {definition.date.field} if definition.date else set()
        return {definition.source: named | (fields_tested(definition.filter) if definition.filter else set())}

    def run(self, definition: FormDefinition, context: RunContext) -> Output:
        from tags.offline.computation import compute  # Only work on rows imports the data stack.

        source = context.read(definition.source)
        if findings := lowering.check(definition, source.relation):
            raise UserError(explain([source.dataset], findings))
        computed = compute(
            definition, source.relation, context.macros, context.engine, context.stage.budget, find_calendar
        )
        files = context.stage.write(computed.fields, [computed.table])
        content = Content(computed.fields, files, report=computed.notes())
        return Output(definition.code, content, [source.dataset])

    def dated_inputs(self, definition: FormDefinition, day: date) -> list[DatedInput]:
        """Raises `UserError` if a window runs out of its calendar."""
        if not definition.date:
            return []
        windows = lowering.metric_days(definition, day, find_calendar)
        spans = tuple((days.first, days.last) for days in union(d for window in windows for d in window))
        return [DatedInput(definition.source, definition.date.field, definition.date.format, spans)]

    def expandable(self, definition: FormDefinition) -> object:
        return definition.dump().get("filter")

    def suggest_date(self, definition: FormDefinition, project: Project, user: User) -> date:
        from tags.offline.previews import day_with_data

        return day_with_data(user, project, definition.source, definition.date)
