"""The tags that conditions name, and the entity type that tags and audiences belong to."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from scheduling.kinds import Use
from scheduling.models import Job
from tags.entities.definition import EntityDefinition, job_code
from tags.models import EntityJob, Traits
from workbench.engine.conditions import Node, Test, members
from workbench.engine.errors import Place
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def nodes_in(condition: Node | None, place: Place = ()) -> Iterator[tuple[Place, Node]]:
    """Each group before its members."""
    if condition is None:
        return
    yield place, condition
    if not isinstance(condition, Test):
        key, children = members(condition)
        for at, child in enumerate(children):
            yield from nodes_in(child, (*place, key, at))


def tags_in(condition: Node | None, *place: str | int) -> list[Use]:
    return [Use(node.field, at) for at, node in nodes_in(condition, place) if isinstance(node, Test)]


def population_use(entity: EntityDefinition) -> list[Use]:
    return [Use(entity.population.dataset, ())] if entity.population else []


def traits_of(project: Project, reference: str) -> Traits | None:
    """None unless it is a published tag or audience."""
    return traits_of_each(project, [reference])[reference]


def traits_of_each(project: Project, references: Iterable[str]) -> dict[str, Traits | None]:
    """In one query."""
    if not (names := {reference: split_reference(reference, project) for reference in references}):
        return {}
    homes, codes = zip(*names.values(), strict=True)
    found = Traits.objects.filter(job__project__code__in=set(homes), job__code__in=set(codes))
    by_name = {
        (each.job.project.code, each.job.code): each
        for each in found.select_related("entity_type", "job__project")
    }
    return {reference: by_name.get(name) for reference, name in names.items()}


def first_type(project: Project, uses: Iterable[Use]) -> str:
    """The code of the entity type of the first that has one, or nothing."""
    found = (traits_of(project, use.reference) for use in uses)
    return next((traits.entity_type.code for traits in found if traits and traits.entity_type), "")


def entity_jobs(project: Project, type_code: str) -> QuerySet[Job]:
    """The one that is published for the type, if any."""
    return EntityJob.objects.filter(project=project, code=job_code(type_code)).exclude(published=None)
