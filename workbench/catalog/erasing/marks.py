"""Which fields of a dataset hold an entity's ID."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from workbench.catalog.erasing.models import IdField
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.types import Field, Kind
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import User


@dataclass(frozen=True)
class Mark:
    entity_type: str
    name: str | None
    """None is the first field, whatever an earlier revision of its job called it."""
    is_own: bool = False
    """Otherwise it comes from its job or from production, and cannot be removed here."""

    def place_in(self, fields: Sequence[Field]) -> int | None:
        if self.name is None:
            return 0 if fields else None
        wanted = self.name.casefold()
        return next((at for at, field in enumerate(fields) if field.name.casefold() == wanted), None)


def marks_of(dataset: Dataset) -> list[Mark]:
    """A development twin's table has those of production's, and never the other way round."""
    found = Q(dataset=dataset)
    if production := dataset.project.production_id:
        found |= Q(dataset__project=production, dataset__code=dataset.code)
    marked = IdField.objects.filter(found).order_by("pk")
    return [
        *[Mark(dataset.id_of, None)] * bool(dataset.id_of),
        *(Mark(each.entity_type, each.name, each.dataset_id == dataset.pk) for each in marked),
    ]


def by_field(dataset: Dataset) -> dict[str, Mark]:
    fields = dataset.fields
    placed = ((mark.place_in(fields), mark) for mark in reversed(marks_of(dataset)))
    return {fields[at].name: mark for at, mark in placed if at is not None}


def can_hold_ids(field: Field) -> bool:
    return field.type.is_number or field.type.kind is Kind.TEXT


@transaction.atomic
def mark(user: User, dataset: Dataset, field: Field, entity_type: str) -> None:
    """No type removes the mark. A wrong one would cost rows, so it takes the dataset's owner."""
    access.require(user, Action.OWN, dataset)
    if dataset.view_of:
        raise UserError(
            _("It shows the rows of %(source)s. Mark the field there.") % {"source": dataset.view_of}
        )
    if not can_hold_ids(field):
        raise UserError(_("An ID is a number or text."))
    if dataset.id_fields.filter(name=field.name, entity_type=entity_type).exists():
        return
    if entity_type:
        dataset.id_fields.update_or_create(name=field.name, defaults={"entity_type": entity_type})
    else:
        dataset.id_fields.filter(name=field.name).delete()
    said = f"the ID of {entity_type}" if entity_type else "no entity's ID"
    audit.record(user, dataset.project, f"Marked {field.name} of {dataset} as {said}")
