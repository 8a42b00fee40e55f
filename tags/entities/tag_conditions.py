"""Tags as the fields of the condition builder, and a condition over them in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django import forms
from django.db.models import F, Q
from django.utils.translation import gettext

from tags.models import Tag
from workbench.catalog import datasets
from workbench.catalog.models import Dataset, FieldNote
from workbench.engine.conditions import Node, Test, members
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.ui.cells import Heading
from workbench.ui.conditions import ConditionField, in_words


@dataclass(frozen=True)
class TagChoice:
    reference: str
    """As a definition in the project names it."""
    name: str
    category: str
    entity_type: str
    several: bool
    dataset: Dataset
    heading: Heading
    """Of its values, with their lookup names. It is named by the reference."""


def tag_choices(
    user: User, project: Project, type_code: str | None = None, action: Action = Action.READ
) -> list[TagChoice]:
    """The published tags that are not retired, by category and name, in a fixed number of queries.

    Those of other projects are among them if the project's runs may read them.
    """
    tags = Tag.objects.filter(traits__retired=False)
    tags = tags.filter(traits__entity_type__code=type_code) if type_code is not None else tags
    shared = access.restrict(Dataset.objects.all(), project.service_account, Action.READ, in_part=True)
    allowed = access.restrict(Dataset.objects.all(), user, action, in_part=True)
    found = allowed.filter(Q(project=project) | Q(pk__in=shared), links__writes=True, links__job__in=tags)
    noted = FieldNote.objects.filter(dataset__in=found, name="value").select_related("lookup")
    notes = {note.dataset_id: datasets.Note(note.comment, note.is_identifier, note.lookup) for note in noted}
    traits = {key: F(f"links__job__traits__{key}") for key in ("category", "several", "entity_type__code")}
    choices = []
    for dataset in found.select_related("project").annotate(**traits):
        reference, known = dataset.reference_from(project), vars(dataset)
        heading = datasets.heading(dataset.fields[1], notes.get(dataset.pk, datasets.Note()))
        choices.append(
            TagChoice(
                reference,
                dataset.name,
                known["category"] if dataset.project == project else dataset.project.name,
                known["entity_type__code"],
                known["several"],
                dataset,
                replace(heading, name=reference),
            )
        )
    return sorted(choices, key=lambda tag: (not tag.category, tag.category.lower(), tag.name.lower()))


def offer_tags(field: forms.Field, choices: Sequence[TagChoice]) -> None:
    """Fills a `ConditionField` with them."""
    assert isinstance(field, ConditionField)
    field.offer([tag.heading for tag in choices], "")
    field.widget.config = {"noun": "tag", "relativeDates": True}
    is_grouped, names = any(tag.category for tag in choices), Counter(tag.name for tag in choices)
    field.widget.details = {
        tag.reference: {
            "label": tag.name if names[tag.name] == 1 else f"{tag.name} ({tag.reference})",
            "group": tag.category or (gettext("Other tags") if is_grouped else ""),
            "valuesUrl": f"{tag.dataset.url('dataset_values')}?field=value",
            "labels": tag.heading.labels,
        }
        for tag in choices
    }


def tags_in_words(condition: Node, choices: Sequence[TagChoice]) -> str:
    """With the names of tags and of their values. Take `choices` with `Action.VIEW` for a visitor's page."""
    known = {name: tag for tag in choices for name in (tag.reference, str(tag.dataset))}

    def named(node: Node) -> Node:
        if not isinstance(node, Test):
            key, children = members(node)
            return node.model_copy(update={key: [named(child) for child in children]})
        if (tag := known.get(node.field)) is None:
            return node
        said = [tag.heading.labels.get(text) or text for text in node.texts]
        return node.model_copy(update={"field": tag.name, "value": said})

    return in_words(named(condition), {tag.name: tag.heading.type for tag in choices})
