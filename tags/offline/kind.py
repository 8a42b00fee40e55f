from collections.abc import Iterable
from datetime import date
from typing import Any

from django.utils.translation import gettext_lazy as _

from scheduling.code import Code
from scheduling.context import RunContext
from scheduling.functions import calling
from scheduling.kinds import DatedInput, JobKind, Output, Part, Sources, Use
from scheduling.models import Job
from tags.effects import reach
from tags.offline.definitions import OfflineDefinition
from tags.offline.methods.base import Method
from tags.offline.methods.form import FormMethod
from tags.offline.methods.mapping import MappingMethod
from tags.offline.methods.query import QueryMethod
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import Finding
from workbench.engine.lineage import Flow
from workbench.projects.models import Project, User

METHODS: dict[str, Method[Any]] = {"form": FormMethod(), "mapping": MappingMethod(), "sql": QueryMethod()}


class OfflineKind(JobKind[OfflineDefinition]):
    name = "dataset"
    label = _("Offline dataset")
    icon = "sum"
    definition = OfflineDefinition
    list_view = "offline_datasets"
    page_view = "offline_dataset"
    edit_view = "offline_edit"

    def inputs(self, definition: OfflineDefinition) -> list[Use]:
        return METHODS[definition.method].inputs(definition)

    def parts(self, definition: OfflineDefinition) -> list[Part]:
        called = [part for code in self.code(definition) for part in calling.parts_in(code.text)]
        return called + METHODS[definition.method].parts(definition)

    def code(self, definition: OfflineDefinition) -> list[Code]:
        return METHODS[definition.method].code(definition)

    def check(self, definition: OfflineDefinition, project: Project, sources: Sources) -> list[Finding]:
        return METHODS[definition.method].check(definition, project, sources)

    def declare(self, definition: OfflineDefinition, project: Project, sources: Sources) -> list[Declaration]:
        project.entity_types.get_or_create(code=definition.entity.type)
        fields, notes = METHODS[definition.method].structure(definition, project, sources)
        return [
            Declaration(
                definition.code,
                definition.title,
                definition.description,
                fields,
                notes,
                per_date=True,
                id_of=definition.entity.type,
            )
        ]

    def lineage(self, definition: OfflineDefinition, project: Project, sources: Sources) -> Iterable[Flow]:
        return METHODS[definition.method].lineage(definition, project, sources)

    def fields_read(
        self, definition: OfflineDefinition, project: Project, sources: Sources
    ) -> dict[str, set[str]]:
        return METHODS[definition.method].fields_read(definition, project, sources)

    def run(self, definition: OfflineDefinition, context: RunContext) -> list[Output]:
        output = METHODS[definition.method].run(definition, context)
        for note in output.content.report:
            context.log(note)
        return [output]

    def dated_inputs(self, definition: OfflineDefinition, day: date) -> list[DatedInput]:
        return METHODS[definition.method].dated_inputs(definition, day)

    def effect_view(self, definition: OfflineDefinition, project: Project) -> str:
        return reach.effect_view(project, definition)

    def expandable(self, definition: OfflineDefinition) -> object:
        return METHODS[definition.method].expandable(definition)

    def declared(self, definition: OfflineDefinition) -> dict[str, str]:
        return METHODS[definition.method].declared(definition)

    def suggest_date(self, definition: OfflineDefinition, job: Job, user: User) -> date:
        return METHODS[definition.method].suggest_date(definition, job.project, user)
