"""Making, describing and deleting datasets. Their rows change in `writing`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext

from workbench.catalog import lookups, writing
from workbench.catalog.models import Dataset, FieldNote, LookupTable
from workbench.engine.errors import UserError
from workbench.engine.relation import Relation
from workbench.engine.types import Field, Kind
from workbench.projects import access, audit, codes
from workbench.projects.access import Action
from workbench.projects.models import Project, User
from workbench.ui.cells import Heading

_NAMES_SOMETHING = re.compile(
    r"(^|[\W_])(id|no|number|code|key|sku|zip|phone|year|date|ds|dt)$|(?-i:[a-z](ID|Id|No|Code|Key))$|[号码]$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Note:
    comment: str = ""
    is_identifier: bool | None = None
    lookup: LookupTable | None = None


@dataclass(frozen=True)
class Declaration:
    """A dataset that a job will write, or a view that stands for one."""

    code: str
    name: str
    description: str
    fields: tuple[Field, ...]
    notes: dict[str, Note] = field(default_factory=dict)
    folder: str = ""
    partition_by: Sequence[str] = ()
    per_date: bool = False
    view_of: Dataset | None = None
    view_fields: Sequence[str] = ()
    logical_type: str = ""
    id_of: str = ""
    """The entity type whose ID is its first field."""


def declare(project: Project, owner: User, declared: Declaration) -> Dataset:
    """Part of publishing a job, whose checks have settled who may do it."""
    dataset = Dataset.objects.filter(project=project, code=declared.code).first()
    dataset = dataset or Dataset(project=project, code=declared.code, derived=True)
    dataset.name, dataset.description, dataset.owner = declared.name, declared.description, owner
    dataset.fields, dataset.per_date = declared.fields, declared.per_date
    dataset.folder, dataset.partition_by, dataset.retired = (
        declared.folder,
        list(declared.partition_by),
        False,
    )
    dataset.view_of, dataset.view_fields = declared.view_of, list(declared.view_fields)
    dataset.logical_type, dataset.id_of = declared.logical_type, declared.id_of
    dataset.save()
    _set_notes(dataset, declared.notes)
    return dataset


@transaction.atomic
def register(
    project: Project,
    owner: User,
    code: str,
    name: str,
    folder: str,
    fields: Sequence[Field],
    notes: Mapping[str, Note],
    partition_by: Sequence[str],
    key: Sequence[str],
    cause: str,
) -> Dataset:
    """An ordinary table with no rows yet. The caller has settled who may make it."""
    for each in (*partition_by, *key):
        Relation.scan(fields).column(each)
    codes.check_free(project, code)
    codes.take(project, code, codes.LOADED_TABLE)
    dataset = Dataset.objects.create(
        project=project, code=code, name=name or code, owner=owner, folder=folder, primary_key=list(key)
    )
    _set_notes(dataset, notes)
    audit.record(owner, project, f"Registered {dataset}")
    return writing.commit(owner, dataset, writing.Content(tuple(fields), [], partition_by), cause).dataset


def _set_notes(dataset: Dataset, notes: Mapping[str, Note]) -> None:
    dataset.notes.all().delete()
    FieldNote.objects.bulk_create(
        FieldNote(dataset=dataset, name=name, **vars(note)) for name, note in notes.items()
    )


def retype(dataset: Dataset, fields: tuple[Field, ...]) -> None:
    """A run has found that its sources are no longer of the types that they had when it was published."""
    dataset.fields = fields
    dataset.save(update_fields=["schema"])
    dataset.retype_views()


def notes_of(dataset: Dataset) -> dict[str, Note]:
    """One that is only planned has none."""
    if dataset.pk is None:
        return {}
    return {
        note.name: Note(note.comment, note.is_identifier, note.lookup)
        for note in dataset.notes.select_related("lookup")
    }


def headings(dataset: Dataset, fields: Sequence[Field] | None = None) -> list[Heading]:
    """How to show the dataset's fields, or those of one of its versions."""
    notes = notes_of(dataset)
    return [
        heading(field, notes.get(field.name, Note()), field.name in dataset.partition_by)
        for field in fields or dataset.fields
    ]


def heading(field: Field, note: Note, is_partition: bool = False) -> Heading:
    is_whole = field.type.kind is Kind.INTEGER or (field.type.kind is Kind.DECIMAL and not field.type.scale)
    guess = is_whole and (is_partition or bool(_NAMES_SOMETHING.search(field.name)))
    is_identifier = guess if note.is_identifier is None else note.is_identifier
    return Heading(
        field.name, field.type, note.comment, is_identifier, note.lookup.labels if note.lookup else {}
    )


def require_jobless(user: User, dataset: Dataset, action: Action) -> None:
    access.require(user, action, dataset)
    if dataset.has_job:
        raise UserError(
            gettext("{dataset} is made by a job. Change or delete that job instead.").format(dataset=dataset)
        )


@transaction.atomic
def annotate(user: User, dataset: Dataset, field: Field, note: Note) -> None:
    require_jobless(user, dataset, Action.WRITE)
    if note.lookup:
        lookups.check_fits(note.lookup, field.type)
    dataset.notes.update_or_create(name=field.name, defaults=vars(note))


@transaction.atomic
def describe(user: User, dataset: Dataset, name: str, description: str, owner: User, folder: str) -> None:
    require_jobless(user, dataset, Action.WRITE if owner == dataset.owner else Action.OWN)
    Dataset.objects.filter(pk=dataset.pk).update(
        name=name, description=description, owner=owner, folder=folder
    )
    audit.record(user, dataset.project, f"Changed the details of {dataset}; its owner is {owner.username}")
