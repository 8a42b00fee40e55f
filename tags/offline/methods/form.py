"""Form Processing: metrics over windows of a table of events."""

from datetime import date

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.calendars.finding import find_calendar
from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Output, Part, Sources, Use
from scheduling.logical.definition import KIND as LOGICAL
from scheduling.logical.joining import misnamed, pinned
from scheduling.misfits import explain
from scheduling.usage import Phase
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
from workbench.ui.budgets import partials_cache


class FormMethod(Method[FormDefinition]):
    label = _("Form Processing")

    def inputs(self, definition: FormDefinition) -> list[Use]:
        dimensions = (
            Use(each, ("associations",), through=definition.source) for each in definition.star.dimensions
        )
        return [Use(definition.source, ("source",)), *dimensions]

    def parts(self, definition: FormDefinition) -> list[Part]:
        return [Part(LOGICAL, definition.source)] if definition.associations else []

    def check(self, definition: FormDefinition, project: Project, sources: Sources) -> list[Finding]:
        source, star = definition.source, definition.star
        if causes := list(misnamed(pinned(definition, source), source, definition.associations)):
            return [Finding(("associations",), cause) for cause in causes]
        if definition.date and star.origin(definition.date.field)[0] != source:
            return [
                Finding(
                    ("date", "field"),
                    gettext("Choose a date field of {source} itself, not of a dimension.").format(
                        source=source
                    ),
                )
            ]
        return check_logic(definition, project, star.widened(sources))

    def structure(
        self, definition: FormDefinition, project: Project, sources: Sources
    ) -> tuple[tuple[Field, ...], dict[str, Note]]:
        source = definition.star.widened(sources)
        fields = lowering.output_fields(definition, reading.structure(source))
        return fields, field_notes(definition, project, source)

    def lineage(self, definition: FormDefinition, project: Project, sources: Sources) -> list[Flow]:
        entity = definition.entity.field
        pairs = [(entity, entity), *((metric.field, metric.name) for metric in definition.metrics)]
        return [Flow(*definition.star.origin(field), definition.code, name) for field, name in pairs]

    def fields_read(
        self, definition: FormDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        named = {definition.entity.field, *(metric.field for metric in definition.metrics)}
        named |= {definition.date.field} if definition.date else set()
        named |= fields_tested(definition.filter) if definition.filter else set()
        return definition.star.fields_read(named)

    def run(self, definition: FormDefinition, context: RunContext) -> Output:
        from tags.offline.computation import Partials, compute  # Only work on rows imports the data stack.

        star, budget = definition.star, context.stage.budget
        read = {reference: context.read(reference) for reference in star.references}
        relations = {reference: each.relation for reference, each in read.items()}
        sources, source = [each.dataset for each in read.values()], star.joined(relations)
        if findings := lowering.check(definition, source):
            raise UserError(explain(sources, findings))
        star.refuse_repeats(relations, context.engine, budget)
        limited = [reference for reference, each in read.items() if each.limits.rows]
        star.refuse_hidden(relations, limited, context.engine, budget)
        backfill = context.run.root.backfill
        partials = Partials(partials_cache(), context.run.job_id, backfill.last if backfill else None)
        computed = compute(
            definition, source, context.macros, context.engine, budget, find_calendar, partials
        )
        if computed.reused_days:
            context.log(
                f"{computed.reused_days:,} of the {computed.days_with_data:,} days with data were unchanged "
                "since an earlier run, whose partial results were used."
            )
        context.end_step(Phase.METRICS, computed.rows)
        files = context.stage.write(computed.fields, computed.batches(budget))
        content = Content(computed.fields, files, report=computed.notes())
        return Output(definition.code, content, sources)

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
