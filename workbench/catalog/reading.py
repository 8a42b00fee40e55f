"""The one read path. Pages, previews, exports and runs all get rows here, on behalf of a user."""

import os
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet

from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import UserError
from workbench.engine.plan import Bounds, DataFile
from workbench.engine.relation import Relation
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.codes import split_reference
from workbench.projects.models import Project, User


class NoRows(UserError):
    """Nothing was ever written, or nothing for that date."""


@dataclass(frozen=True)
class Snapshot:
    dataset: Dataset
    version: Version
    relation: Relation


def find_dataset(user: User, project: Project, reference: str) -> Dataset:
    return access.find(Dataset.objects.all(), user, *split_reference(reference, project))


def readable(user: User) -> QuerySet[Dataset]:
    return access.restrict(Dataset.objects.select_related("project"), user, Action.READ)


def structure(dataset: Dataset) -> Relation:
    """Its fields with no rows, which anyone who may view it may know."""
    return Relation.scan(dataset.fields)


def require_vouched(owner: User, source: Dataset) -> None:
    """A service account reads all of its project, so restricted data also needs an owner who may read it."""
    if source.restricted:
        access.require(owner, Action.READ, source)


def versions(user: User, dataset: Dataset) -> QuerySet[Version]:
    """Latest business date first, and within a date the current version first."""
    access.require(user, Action.READ, dataset)
    if dataset.view_of:
        # A view has no runs, so this is where a grant that its project has lost takes effect.
        access.require(dataset.project.service_account, Action.READ, dataset.view_of)
        require_vouched(dataset.owner, dataset.view_of)
    return dataset.stored.versions.order_by("-business_date", "-number")


def business_dates(user: User, dataset: Dataset) -> list[date]:
    dated = versions(user, dataset).exclude(business_date=None).order_by("-business_date")
    return list(dated.values_list("business_date", flat=True).distinct())  # type: ignore[arg-type]


def latest_date_with_rows(user: User, dataset: Dataset) -> date | None:
    found = versions(user, dataset)
    later = found.filter(business_date=OuterRef("business_date"), number__gt=OuterRef("number"))
    return found.filter(~Exists(later), rows__gt=0).values_list("business_date", flat=True).first()


def read(user: User, dataset: Dataset, business_date: date | None = None) -> Snapshot:
    """The current rows. Of results kept per date, those of that date, or else of the greatest."""
    found = versions(user, dataset)
    if business_date and dataset.per_date:
        found = found.filter(business_date=business_date)
    return _open(dataset, found, f" for {business_date}" if business_date else "")


def read_as_of(user: User, dataset: Dataset, business_date: date) -> Snapshot:
    """Of results kept per date, those of that date or the latest before it."""
    found = versions(user, dataset)
    if dataset.per_date:
        found = found.filter(business_date__lte=business_date)
    return _open(dataset, found, f" for {business_date} or earlier")


def read_version(user: User, dataset: Dataset, version_id: int) -> Snapshot:
    return _open(dataset, versions(user, dataset).filter(pk=version_id), " with that version")


def data_files(version: Version) -> list[DataFile]:
    # Every write and read does this for every file, so it makes no model instances and no paths.
    parts = version.parts.order_by("position").values_list(
        "file__name", "file__rows", "file__size", "file__bounds", "file__marks"
    )
    return [
        DataFile(
            f"{settings.DATA_ROOT}{os.sep}{name}",
            rows,
            size,
            {column: Bounds(*each) for column, each in bounds.items()},
            tuple(map(tuple, marks)),
        )
        for name, rows, size, bounds, marks in parts
    ]


def _open(dataset: Dataset, candidates: QuerySet[Version], wanted: str) -> Snapshot:
    version = candidates.first()
    if version is None:
        raise NoRows(
            f"{dataset} has no result{wanted if dataset.per_date else ''}. Run {dataset.stored} first."
        )
    relation = Relation.scan(version.fields, data_files(version))
    if missing := [name for name in dataset.view_fields if dataset.view_of and name not in relation.names]:
        raise NoRows(f"{version} was made before it had “{missing[0]}”. Run that date again.")
    return Snapshot(dataset, version, as_shown(dataset, relation))


def as_shown(dataset: Dataset, stored: Relation) -> Relation:
    if not dataset.view_of:
        return stored
    return stored.select(
        dict(zip((field.name for field in dataset.fields), dataset.view_fields, strict=True))
    )
