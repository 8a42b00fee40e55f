"""The write path: files first, then one transaction that makes them a dataset's current version."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import astuple, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from workbench.catalog.checks.evaluating import Subject
from workbench.catalog.checks.verdicts import Blocked, Occasion, Verdict
from workbench.catalog.checks.volumes import Volume, brought_by
from workbench.catalog.erasing import screening
from workbench.catalog.files import checksum_of
from workbench.catalog.models import Dataset, Intake, StoredFile, Version, VersionFile, Write
from workbench.catalog.reading import data_files
from workbench.catalog.restriction import inherit_restriction
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile
from workbench.engine.types import Field
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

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
    write: Write | None = None
    intake: Intake | None = None
    """Not saved yet. Without one, the files that were loaded before still count as loaded."""
    verdict: Verdict | None = None
    """What the dataset's rules say of it, once it is `examined`."""
    tally: tuple[int, int, int] | None = None
    """The rows deleted, replaced and added, if it keeps stored rows and has no `write` to say so."""
    screened: screening.Screened = field(default_factory=screening.Screened)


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
        return [replace(file, checksum=_checksum(file) or None) for file in written]


def _checksum(file: DataFile) -> str:
    return "" if file.checksum is None else file.checksum or checksum_of(file.path)


_stage = ContextVar[Staging | None]("stage", default=None)


@contextmanager
def staging(budget: Budget) -> Iterator[Staging]:
    """Removes, on the way out, the files that were not committed, and records a blocked write."""
    outer = _stage.set(stage := Staging(budget))
    try:
        yield stage
    except Blocked as blocked:
        blocked.record()
        raise
    finally:
        _stage.reset(outer)
        for path in (Path(file.path) for file in stage.files):
            if not (listed := StoredFile.objects.filter(name=path.name)).exists():
                # This waits for a commit that is still under way although its connection was lost.
                with transaction.atomic():
                    if not listed.exists():
                        path.unlink(missing_ok=True)


def current_version(dataset: Dataset, business_date: date | None = None) -> Version | None:
    return dataset.versions.filter(business_date=business_date).order_by("-number").first()


def examined(dataset: Dataset | None, content: Content, budget: Budget, occasion: Occasion) -> Content:
    """Tests the dataset's rules, which is work on rows: do it before the transaction. `commit` heeds them."""
    if dataset is None:
        return content
    content = _screened(dataset, content)
    brought = brought_by(content.write) if content.write else occasion.brought
    volume = Volume(sum(file.rows for file in content.files)) if brought is None else Volume(brought, True)
    day = occasion.business_date or dataset.project.today()
    subject = Subject(dataset, content.fields, list(content.files), day, volume)
    return replace(content, verdict=Verdict.on(subject, occasion, budget))


def _screened(dataset: Dataset, content: Content) -> Content:
    """Less the rows of erased entities. Its new files join those of the write."""
    stage = _stage.get() or Staging(work_budget())
    files, screened = screening.screen(dataset, stage, content.fields, content.files, content.screened)
    return replace(content, files=files, screened=screened)


@transaction.atomic
def commit(
    user: User, dataset: Dataset, content: Content, cause: str, business_date: date | None = None
) -> Version:
    """Raises `Blocked` if a blocking rule fails. Rows that were not examined under today's rules are now."""
    dataset = _locked(user, dataset)
    content = _screened(dataset, content)  # Again, for an erasure that has come since.
    verdict = content.verdict
    if not (verdict and verdict.covers(dataset, content.fields, list(content.files))):
        day = business_date or (content.write.business_date if content.write else None)
        occasion = verdict.occasion if verdict else Occasion(day)
        verdict = examined(dataset, content, work_budget(), occasion).verdict
        assert verdict
    verdict.enforce(user, cause)
    content = replace(content, report=[*content.report, *content.screened.notes, *verdict.warnings(user)])
    version = _add_version(user, dataset, content, cause, business_date)
    verdict.record(version)
    return version


def _locked(user: User, dataset: Dataset) -> Dataset:
    dataset = Dataset.objects.get(pk=dataset.pk)
    access.require(user, Action.WRITE, dataset)
    return dataset


def _add_version(
    user: User, dataset: Dataset, content: Content, cause: str, business_date: date | None
) -> Version:
    assert dataset.per_date == (business_date is not None)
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
        write=content.write,
        tally=content.tally,
        brought=content.verdict.occasion.brought if content.verdict else None,
        author=user,
    )
    version.fields, version.intake_id = content.fields, base.intake_id if base else None
    if intake := content.intake:
        intake.dataset, intake.previous_id = dataset, version.intake_id
        intake.save()
        version.intake = intake
    version.save()
    VersionFile.objects.bulk_create(
        VersionFile(version_id=version.pk, file_id=file, position=position)
        for position, file in enumerate(register(dataset, content.files))
    )
    if not dataset.derived:
        is_retyped = base and dataset.schema != version.schema
        dataset.schema, dataset.partition_by = version.schema, version.partition_by
        if is_retyped:
            dataset.retype_views()
    dataset.save()
    for view in dataset.views.exclude(project=dataset.project_id):
        inherit_restriction(view, [dataset])  # It has no commit of its own at which to close.
    return version


def register(dataset: Dataset, files: Sequence[DataFile]) -> list[int]:
    by_name = {file.path.rpartition(os.sep)[2]: file for file in files}
    known = dict(StoredFile.objects.filter(name__in=by_name, dataset=dataset).values_list("name", "pk"))
    new = StoredFile.objects.bulk_create(
        StoredFile(
            dataset=dataset,
            name=name,
            rows=file.rows,
            size=file.size,
            checksum=_checksum(file),
            bounds={column: astuple(bounds) for column, bounds in file.bounds.items()},
            marks=file.marks,
        )
        for name, file in by_name.items()
        if name not in known
    )
    known |= {file.name: file.pk for file in new}
    return [known[name] for name in by_name]


@transaction.atomic
def restore(user: User, version: Version) -> Version:
    """Makes a new version with an old one's files, so that a restore can itself be taken back.

    No rule blocks it, since it is the way back from a bad write.
    """
    dataset = _locked(user, version.dataset)
    if version == current_version(dataset, version.business_date):
        raise UserError(gettext("Version {number} is already the current one.").format(number=version.number))
    if dataset.versions.filter(pk=version.pk, expired=True).exists():
        raise UserError(gettext("The rows of {version} are no longer kept.").format(version=version))
    restored = _copy(user, dataset, version, f"Restored version {version.number}", version.held)
    chain, kept = _chain(restored), _in_effect(restored)
    before = set(chain.filter(undone=False).values_list("number", flat=True))
    chain.filter(number__in=before - kept).update(undone=True)
    chain.filter(number__in=kept - before).update(undone=False)
    audit.record(user, dataset.project, f"Restored {version}")
    return restored


@transaction.atomic
def release(user: User, version: Version) -> Version:
    """Of one that is held. It makes a new version, so that whatever follows commits hears of it."""
    dataset = _locked(user, version.dataset)
    return _copy(user, dataset, version, f"Confirmed version {version.number}", held="")


def _copy(user: User, dataset: Dataset, version: Version, cause: str, held: str) -> Version:
    files = data_files(version)
    content = Content(
        version.fields, files, version.partition_by, version.report, version.revision, version.write
    )
    copy = _add_version(user, dataset, content, cause, version.business_date)
    copy.original, copy.intake = version.original or version, version.intake
    copy.held, copy.withdrawn = held, version.withdrawn
    copy.save(update_fields=["original", "intake", "held", "withdrawn"])
    return copy


def version_before(version: Version) -> Version | None:
    return _chain(version).filter(number__lt=version.number).last()


def dropped_by(version: Version) -> list[Version]:
    """The versions now in effect that restoring this one would drop, oldest first, less mere restores."""
    kept = _in_effect(version)
    found = _chain(version).filter(undone=False, original=None).select_related("write")
    return [each for each in found if each.number not in kept]


def _chain(version: Version) -> QuerySet[Version]:
    return version.dataset.versions.filter(business_date=version.business_date).order_by("number")


def _in_effect(version: Version) -> set[int]:
    """The numbers of this version and of those that it builds on."""
    found, greatest = set(), version.number
    for number, original in _chain(version).reverse().values_list("number", "original__number"):
        if number <= greatest:
            found.add(number)
            greatest = original or number - 1
    return found
