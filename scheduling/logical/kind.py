"""A logical table is a view of one stored dataset, so it copies no data and has no runs."""

from collections.abc import Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.context import RunContext
from scheduling.kinds import JobKind, Result, Sources, Use
from scheduling.lineage import readers_of
from scheduling.logical import checking, sections
from scheduling.logical.definition import KIND, LogicalDefinition
from scheduling.models import Job
from workbench.catalog import datasets, reading
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
from workbench.projects.models import Project, User


class LogicalKind(JobKind[LogicalDefinition]):
    name = KIND
    label = _("Logical table")
    icon = "table"
    definition = LogicalDefinition
    list_view = "logical_tables"
    page_view = "logical"
    edit_view = "logical_edit"
    computes = False

    def inputs(self, definition: LogicalDefinition) -> list[Use]:
        associated = enumerate(definition.associations)
        return [
            Use(definition.source, ("source",)),
            *(Use(each.dimension, ("associations", at, "dimension")) for at, each in associated),
        ]

    def heeded(self, job: Job) -> list[Job]:
        readers = readers_of(job.own_outputs())
        return [other for other in job.used_by() if other in readers]

    def check(self, definition: LogicalDefinition, project: Project, sources: Sources) -> list[Finding]:
        return checking.check(definition, project, sources)

    def declare(self, definition: LogicalDefinition, project: Project, sources: Sources) -> list[Declaration]:
        return [declaration(definition, sources[definition.source])]

    def linked(self, job: Job) -> None:
        sections.place(job.own_outputs().get(), job.shown.definition)

    def lineage(self, definition: LogicalDefinition, project: Project, sources: Sources) -> list[Flow]:
        shown = definition.shown(field.name for field in sources[definition.source].fields)
        return [Flow(definition.source, field, definition.code, name) for name, field in shown]

    def fields_read(
        self, definition: LogicalDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        read = {each.dimension: set(each.keys.values()) for each in definition.associations}
        return read | ({definition.source: set(definition.fields)} if definition.fields else {})

    def runs_as(self, project: Project, owner: User) -> User:
        """The read path shows a view only while this account may read its source, in development too."""
        return project.service_account

    def run(self, definition: LogicalDefinition, context: RunContext) -> Sequence[Result]:
        raise UserError(gettext("A logical table shows its source as it is, so it has no runs."))


def declaration(definition: LogicalDefinition, source: Dataset) -> Declaration:
    structure, notes = reading.structure(source), datasets.notes_of(source)
    shown = dict(definition.shown(structure.names))
    return Declaration(
        definition.code,
        definition.title,
        definition.description,
        structure.select(shown).fields,
        {name: notes[field] for name, field in shown.items() if field in notes},
        partition_by=[name for name, field in shown.items() if field in source.partition_by],
        per_date=source.per_date,
        view_of=source,
        view_fields=list(shown.values()),
        logical_type=definition.type,
    )
