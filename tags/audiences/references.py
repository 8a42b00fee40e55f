"""What an audience's definition names, by itself and through its entity type."""

from collections.abc import Iterator

from scheduling.kinds import Use
from tags.audiences.definition import AudienceDefinition, IdSet
from tags.entities.definition import governing
from tags.entities.references import first_type, population_use, tags_in
from workbench.engine.errors import Place
from workbench.projects.models import Project


def id_sets(definition: AudienceDefinition) -> Iterator[tuple[Place, IdSet]]:
    for key, listed in (("include", definition.include), ("exclude", definition.exclude)):
        yield from (((key, at), each) for at, each in enumerate(listed))


def named_audiences(definition: AudienceDefinition) -> list[Use]:
    return [Use(each.audience, place) for place, each in id_sets(definition) if each.audience]


def suppression_tags(definition: AudienceDefinition) -> list[Use]:
    """They have no place in the audience's own definition."""
    return [Use(use.reference, ()) for use in tags_in(governing(definition).suppress)]


def inputs_of(definition: AudienceDefinition) -> list[Use]:
    sets = [Use(each.reference, place) for place, each in id_sets(definition)]
    implied = [*population_use(governing(definition)), *suppression_tags(definition)]
    return [*tags_in(definition.when, "when"), *sets, *implied]


def entity_type_of(definition: AudienceDefinition, project: Project) -> str:
    """Its code, or nothing if what the audience names does not tell."""
    return definition.entity or first_type(project, [*tags_in(definition.when), *named_audiences(definition)])
