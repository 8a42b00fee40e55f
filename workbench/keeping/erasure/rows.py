"""Takes an entity's rows out of every version of one dataset. Each version keeps its number."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction
from django.db.models import F, QuerySet

from workbench.catalog import files, reading, writing
from workbench.catalog.erasing.models import Erasure
from workbench.catalog.erasing.screening import Screen
from workbench.catalog.models import Dataset, StoredFile, Version, VersionFile
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped, UserError
from workbench.engine.plan import DataFile
from workbench.engine.types import Field
from workbench.keeping.erasure.reach import Gap, gap_in


def erase_rows(claim: QuerySet[Erasure], dataset: Dataset, screen: Screen, budget: Budget) -> Iterator[Gap]:
    """A commit that comes meanwhile is screened, and any stored file that it keeps is replaced in it too."""
    listed, lacking = _files_of(dataset, screen)
    yield from (gap_in(dataset, "lacking", name) for name in sorted(lacking))
    is_damaged, changed = False, set[int]()
    for file, structures in listed.items():
        with writing.staging(budget) as stage:
            kept = [file]
            try:
                for fields in structures:
                    kept = [each for part in kept for each in screen.passed(stage, fields, part)]
            except UserError as error:
                if isinstance(error, Stopped) or _is_sound(file):
                    raise
                is_damaged = True
                continue
            if kept != [file]:
                _replace(claim, dataset, file, kept, changed)
    if is_damaged:
        yield gap_in(dataset, "damaged")


def _files_of(dataset: Dataset, screen: Screen) -> tuple[dict[DataFile, list[tuple[Field, ...]]], set[str]]:
    """Each with the structures under which versions list it, and the marked fields that versions lack."""
    listed, lacking = defaultdict[DataFile, list[tuple[Field, ...]]](list), set[str]()
    versions = defaultdict(list)
    for version in dataset.versions.filter(expired=False, rows__gt=0).only("schema", "dataset"):
        versions[version.fields].append(version.pk)
    for fields, ids in versions.items():
        lacking.update(mark.name or "" for mark, _ in screen.tests if mark.place_in(fields) is None)
        for file in reading.files_in(dataset.files.filter(pk__in=_parts(ids).values("file"))):
            listed[file].append(fields)
    return listed, lacking


def _parts(versions: list[int]) -> QuerySet[VersionFile]:
    return VersionFile.objects.filter(version__in=versions)


def _is_sound(file: DataFile) -> bool:
    """One that retention has removed meanwhile is not, and has no rows to keep either."""
    path = Path(file.path)
    recorded = StoredFile.objects.filter(name=path.name).values_list("checksum", flat=True).first()
    return path.exists() and recorded in ("", files.checksum_of(path))


@transaction.atomic
def _replace(
    claim: QuerySet[Erasure], dataset: Dataset, old: DataFile, kept: list[DataFile], changed: set[int]
) -> None:
    if (erasure := claim.first()) is None:
        raise Stopped("Another worker has taken it over.")
    if stored := StoredFile.objects.filter(name=Path(old.path).name).first():
        new, versions = writing.register(dataset, kept), set(stored.versions.values_list("pk", flat=True))
        gone = old.rows - sum(file.rows for file in kept)
        Version.objects.filter(parts__file=stored).update(
            rows=F("rows") - gone,
            size=F("size") - old.size + sum(file.size for file in kept),
            amended=F("amended") + 1,
        )
        _relist(stored.pk, new)
        files.release([stored.name])
        stored.delete()
        tally = erasure.changed.setdefault(
            str(dataset.pk), {"name": str(dataset), "binned": bool(dataset.bin_id), "rows": 0, "versions": 0}
        )
        tally["rows"], tally["versions"] = tally["rows"] + gone, tally["versions"] + len(versions - changed)
        changed |= versions
        claim.update(changed=erasure.changed, leftovers=[*erasure.leftovers, stored.name])


def _relist(old: int, new: list[int]) -> None:
    parts = VersionFile.objects.filter(file=old)
    if len(new) == 1:
        parts.update(file=new[0])
    elif not new:
        parts.delete()
    for version in list(parts.values_list("version", flat=True)):
        before = list(_parts([version]).order_by("position").values_list("file", flat=True))
        after = [each for file in before for each in (new if file == old else [file])]
        _parts([version]).delete()
        VersionFile.objects.bulk_create(
            VersionFile(version_id=version, file_id=file, position=at) for at, file in enumerate(after)
        )
