"""A metric tag: a view of one metric of an offline dataset, so it copies no data and needs no run."""

from typing import Literal

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.kinds import JobKind, Output, Sources, Use
from tags.models import OfflineDataset
from workbench.catalog import datasets
from workbench.catalog.datasets import Declaration
from workbench.engine.definitions import Reference
from workbench.engine.errors import Finding, UserError
from workbench.engine.lineage import Flow
from workbench.engine.types import Field
from workbench.projects.models import Project


class TagDefinition(JobDefinition):
    method: Literal["metric"]
    dataset: Reference
    metric: str


class TagKind(JobKind[TagDefinition]):
    name = "tag"
    label = "Tag"
    icon = "tag"
    definition = TagDefinition
    list_view = "tags"
    page_view = "tag"
    edit_view = "tag_edit"
    computes = False

    def inputs(self, definition: TagDefinition) -> list[Use]:
        return [Use(definition.dataset, ("dataset",))]

    def check(self, definition: TagDefinition, project: Project, sources: Sources) -> list[Finding]:
        source = sources[definition.dataset]
        if not OfflineDataset.objects.filter(links__dataset=source, links__writes=True).exists():
            return [Finding(("dataset",), f"{source} is not an offline dataset.")]
        if definition.metric not in (metrics := [field.name for field in source.fields[1:]]):
            return [
                Finding(
                    ("metric",), f"{source} has no metric “{definition.metric}”, only {', '.join(metrics)}."
                )
            ]
        return []

    def declare(self, definition: TagDefinition, project: Project, sources: Sources) -> list[Declaration]:
        source = sources[definition.dataset]
        types, notes = {field.name: field.type for field in source.fields}, datasets.notes_of(source)
        shows = _shows(definition, sources)
        declaration = Declaration(
            definition.code,
            definition.title,
            definition.description,
            fields=tuple(Field(name, types[shown]) for name, shown in shows.items()),
            notes={name: notes[shown] for name, shown in shows.items()},
            per_date=True,
            view_of=source,
            view_fields=list(shows.values()),
        )
        return [declaration]

    def lineage(self, definition: TagDefinition, project: Project, sources: Sources) -> list[Flow]:
        shows = _shows(definition, sources)
        return [Flow(definition.dataset, shown, definition.code, name) for name, shown in shows.items()]

    def run(self, definition: TagDefinition, context: RunContext) -> list[Output]:
        """Confirms that the result is there."""
        snapshot = context.read(definition.dataset, or_earlier=False)
        if definition.metric not in snapshot.relation.names:
            raise UserError(
                f"{snapshot.version} was made before it had “{definition.metric}”. Run that date again."
            )
        context.log("A metric tag shows its dataset's result, so there is nothing to write.")
        return []


def _shows(definition: TagDefinition, sources: Sources) -> dict[str, str]:
    """For each field of the tag, that of its dataset."""
    return {"id": sources[definition.dataset].fields[0].name, "value": definition.metric}
