"""Making, renaming and deleting data sections and their subject areas."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from scheduling.logical.definition import LogicalDefinition, SectionNames
from scheduling.logical.models import Placement, Section, SubjectArea
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, User
from workbench.ui.words import term

NOUNS = {Section: "data section", SubjectArea: "subject area"}


def areas_of(project: Project) -> QuerySet[SubjectArea]:
    found = SubjectArea.objects.filter(section__project=project.home)
    return found.select_related("section").order_by("section__name", "name")


def place(dataset: Dataset, definition: LogicalDefinition) -> None:
    """A section or area that is new is made."""
    section, _ = dataset.project.home.sections.get_or_create(
        code=definition.section, defaults={"name": definition.section}
    )
    area, _ = section.areas.get_or_create(
        code=definition.subject_area, defaults={"name": definition.subject_area}
    )
    Placement.objects.update_or_create(dataset=dataset, defaults={"area": area, "key": definition.key})


@transaction.atomic
def save(user: User, project: Project, named: Section | SubjectArea) -> None:
    access.require_role(user, project, Role.DEVELOPER)
    beside: Any = named.project.sections if isinstance(named, Section) else named.section.areas
    others, noun = beside.exclude(pk=named.pk), NOUNS[type(named)]
    taken = [key for key in ("name", "code") if others.filter(**{key: getattr(named, key)}).exists()]
    if taken:
        raise Invalid(
            Finding(
                (key,),
                gettext("Another {noun} has this {key}. Choose another.").format(
                    noun=term(noun), key=term(key)
                ),
            )
            for key in taken
        )
    named.save()
    audit.record(user, project, f"Named the {noun} {named.code} “{named.name}”")


@transaction.atomic
def delete(user: User, project: Project, named: Section | SubjectArea) -> None:
    access.require_role(user, project, Role.DEVELOPER)
    held = Placement.objects.filter(**{"area__section" if isinstance(named, Section) else "area": named})
    if first := held.first():
        raise UserError(
            gettext("It holds {dataset}. Move or delete its logical tables first.").format(
                dataset=first.dataset
            )
        )
    audit.record(user, project, f"Deleted the {NOUNS[type(named)]} {named.code}")
    named.delete()


def names_in(project: Project) -> dict[str, SectionNames]:
    return {
        each.code: SectionNames(name=each.name, subject_areas={a.code: a.name for a in each.areas.all()})
        for each in project.home.sections.prefetch_related("areas")
    }


def apply_names(user: User, project: Project, stated: Mapping[str, SectionNames]) -> None:
    """Makes or renames those that are stated, and leaves the others."""
    for code, names in stated.items():
        found = project.home.sections.filter(code=code).first()
        _rename(user, project, section := found or Section(project=project.home, code=code), names.name)
        for area_code, name in names.subject_areas.items():
            area = section.areas.filter(code=area_code).first()
            _rename(user, project, area or SubjectArea(section=section, code=area_code), name)


def _rename(user: User, project: Project, named: Section | SubjectArea, name: str) -> None:
    if (name := name or named.name or named.code) != named.name:
        named.name = name
        save(user, project, named)
