"""An audience's rule in words."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext, pgettext

from tags.audiences.definition import AudienceDefinition, IdSet
from tags.entities.definition import governing
from tags.entities.tag_conditions import TagChoice, tags_in_words
from workbench.catalog import discovery
from workbench.projects.models import Project, User


def rule_in_words(
    user: User, project: Project, definition: AudienceDefinition, tags: Sequence[TagChoice]
) -> Iterator[tuple[str, str]]:
    """Each part that it has, after a heading."""
    named = [each.reference for each in (*definition.include, *definition.exclude)]
    names = dict(discovery.known(user).filter(project=project, code__in=named).values_list("code", "name"))

    def sets(listed: list[IdSet]) -> str:
        return ", ".join(
            (gettext("the audience {name}") if each.audience else gettext("the list {name}")).format(
                name=names.get(each.reference, each.reference)
            )
            for each in listed
        )

    if definition.when:
        yield pgettext("rule", "Where"), tags_in_words(definition.when, tags)
    if definition.include:
        yield gettext("And those in") if definition.when else gettext("Those in"), sets(definition.include)
    if definition.exclude:
        yield gettext("Except those in"), sets(definition.exclude)
    if rule := governing(definition).suppress:
        yield gettext("Suppressed where"), tags_in_words(rule, tags)
    if (split := definition.split) and split.holdout:
        yield gettext("Held out"), gettext("{share}, at random").format(share=f"{split.holdout:g}%")
    if split and split.groups:
        yield (
            pgettext("audience", "Groups"),
            ", ".join(f"{group.name} {group.percent:g}%" for group in split.groups),
        )
