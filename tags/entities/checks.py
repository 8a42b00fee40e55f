"""What tags, audiences and entity types check alike, and what publishing records of them."""

from collections.abc import Callable, Iterator, Sequence

from django.utils.translation import gettext

from scheduling.definitions import JobDefinition
from scheduling.kinds import Use
from tags.entities.references import entity_jobs, traits_of, traits_of_each
from tags.models import Traits
from workbench.engine.errors import Finding, UserError, findings_of
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def check_named(
    definition: JobDefinition, project: Project, type_code: str, uses: Sequence[Use], kind: str = "tag"
) -> Iterator[Finding]:
    """Each is another job, of that kind and entity type, and is not retired."""
    known = traits_of_each(project, (use.reference for use in uses))
    for use in uses:
        traits = known[use.reference]
        if split_reference(use.reference, project) == (project.code, definition.code):
            yield use.finding(
                gettext("{reference} cannot be made from itself.").format(reference=use.reference)
            )
        elif traits is None or traits.job.kind_name != kind:
            yield use.finding(
                (
                    gettext("{name} is not a tag.")
                    if kind == "tag"
                    else gettext("{name} is not an audience.")
                ).format(name=use.reference)
            )
        elif traits.retired:
            yield use.finding(
                gettext("The tag {reference} is retired. Choose another.").format(reference=use.reference)
            )
        elif str(traits.entity_type) != type_code:
            yield use.finding(
                gettext(
                    "{reference} is of the entity type {entity_type}, and this is of {type_code}. "
                    "Entity types cannot be mixed."
                ).format(reference=use.reference, entity_type=traits.entity_type, type_code=type_code)
            )


def check_pinned(definition: JobDefinition, project: Project, type_code: str) -> Iterator[Finding]:
    """What it reads may have moved to a type with another population and suppression rule."""
    traits = traits_of(project, definition.code)
    before = traits.entity_type if traits else None
    current = entity_jobs(project, type_code).values_list("code", flat=True)
    if before and before.code != type_code and set(definition.pins) != set(current):
        yield Finding(
            (),
            gettext("Its entity type would change from {before} to {type_code}.").format(
                before=before, type_code=type_code
            ),
        )


def findings_in(lower: Callable[[], object]) -> list[Finding]:
    try:
        lower()
    except UserError as error:
        return findings_of(error)
    return []


def record_traits(definition: JobDefinition, project: Project, type_code: str, **traits: object) -> None:
    if type_code:
        traits["entity_type"] = project.entity_types.get_or_create(code=type_code)[0]
    Traits.objects.update_or_create(job=project.jobs.get(code=definition.code), defaults=traits)
