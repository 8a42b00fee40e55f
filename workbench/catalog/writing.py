"""The write path: files first, then one transaction that makes them a dataset's current version."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from workbench.catalog.models import Dataset, StoredFile, Version, VersionFile
from workbench.catalog.reading import data_files
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile
from workbench.engine.types import Field
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import User

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Content:
    """What a version will hold."""

    fields: tuple[Field, ...]
    files: Sequence[DataFile]
    partition_by: Sequence[str] = ()
    report: Sequence[str] = ()
    revision: int | None = None


class Staging:
    """Files that no version names yet."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.files: list[DataFile] = []

    def write(
        self, fields: Sequence[Field], tables: Iterable["pa.Table"], partition_by: Sequence[str] = ()
    ) -> list[DataFile]:
        from workbench.engine.store import Store  # Commands that write no rows need no data stack.

        written = Store(settings.DATA_ROOT).write(fields, tables, partition_by, self.budget)
        self.files += written
        return written


@contextmanager
def staging(budget: Budget) -> Iterator[Staging]:
    """Removes, on the way out, the files that were not committed."""
    stage = Staging(budget)
    try:
        yield stage
    finally:
        for file in stage.files:
            if not StoredFile.objects.filter(name=Path(file.path).name).exists():
                Path(file.path).unlink(missing_ok=True)


def current_version(dataset: Dataset, business_date: date | None = None) -> Version | None:
    return dataset.versions.filter(business_date=business_date).order_by("-number").first()


@transaction.atomic
def commit(
    user: User, dataset: Dataset, content: Content, cause: str, business_date: date | None = None
) -> Version:
    assert dataset.per_date == (business_date is not None)
    dataset = Dataset.objects.select_for_update().get(pk=dataset.pk)
    access.require(user, Action.WRITE, dataset)
    base = current_version(dataset, business_date)
    version = Version(
        dataset=dataset,
        business_date=business_date,
        number=base.number + 1 if base else 1,
        partition_by=list(content.partition_by),
        rows=sum(file.rows for file in content.files),
        size=sum(file.size for file in content.files),
        cause=cause,
        report=list(content.report),
        revision=content.revision,
        author=user,
    )
    version.fields = content.fields
    version.save()
    VersionFile.objects.bulk_create(
        VersionFile(version=version, file=file, position=position)
        for position, file in enumerate(_register(dataset, content.files))
    )
    if not dataset.derived:
        dataset.schema, dataset.partition_by = version.schema, version.partition_by
    dataset.save()
    return version


def _register(dataset: Dataset, files: Sequence[DataFile]) -> list[StoredFile]:
    by_name = {Path(file.path).name: file for file in files}
    known = dataset.files.in_bulk(list(by_name), field_name="name")
    new = StoredFile.objects.bulk_create(
        StoredFile(
            dataset=dataset,
            name=name,
            rows=file.rows,
            size=file.size,
            bounds={column: astuple(bounds) for column, bounds in file.bounds.items()},
        )
        for name, file in by_name.items()
        if name not in known
    )
    known |= {file.name: file for file in new}
    return [known[name] for name in by_name]


@transaction.atomic
def restore(user: User, version: Version) -> Version:
    """Makes a new version with an old one's files, so that a restore can itself be taken back."""
    dataset = version.dataset
    access.require(user, Action.WRITE, dataset)
    if version == current_version(dataset, version.business_date):
        raise UserError(f"Version {version.number} is already the current one.")
    content = Content(
        version.fields, data_files(version), version.partition_by, version.report, version.revision
    )
    restored = commit(user, dataset, content, f"Restored version {version.number}", version.business_date)
    restored.original = version.original or version
    restored.save(update_fields=["original"])
    audit.record(user, dataset.project, f"Restored {version}")
    return restored
