"""Holds every stored file against what the database recorded of it."""

from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db.models import F, Sum

from workbench.catalog import files, records
from workbench.catalog.models import StoredFile, Version


@dataclass
class Findings:
    files: int = 0
    size: int = 0
    first_sums: int = 0
    """Files that had no checksum, as the largest that Spark writes. Each was read whole, and has one now."""
    faults: list[str] = field(default_factory=list)


def verify() -> Findings:
    found = Findings()
    with files.lease("A verification"):
        for ids in records.in_batches(list(StoredFile.objects.order_by("pk").values_list("pk", flat=True))):
            for file in StoredFile.objects.filter(pk__in=ids).defer("bounds", "marks").order_by("pk"):
                found.files, found.size = found.files + 1, found.size + file.size
                if fault := _fault(file):
                    found.faults.append(f"data/{file.name} {fault}. It belongs to {_holders(file)}.")
                elif not file.checksum:
                    found.first_sums += 1
    listed = Version.objects.filter(expired=False).annotate(listed=Sum("parts__file__rows", default=0))
    for version in listed.exclude(rows=F("listed")):
        found.faults.append(
            f"{version} should have {version.rows:,} rows, but its files have {version.listed:,}."
        )
    return found


def _fault(file: StoredFile) -> str:
    path = settings.DATA_ROOT / file.name
    try:
        if (size := path.stat().st_size) != file.size:
            return f"has {size:,} bytes in place of {file.size:,}"
        checksum = files.checksum_of(path)
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    if file.checksum:
        return "" if checksum == file.checksum else "does not match its checksum"
    if _rows_in(path) != file.rows:
        return "cannot be read as the rows that it should hold"
    StoredFile.objects.filter(pk=file.pk).update(checksum=checksum)
    return ""


def _rows_in(path: Path) -> int | None:
    import pyarrow as pa  # Only work on rows imports the data stack.
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as parquet:
            return sum(map(len, parquet.iter_batches()))
    except (pa.ArrowException, OSError):
        return None


def _holders(file: StoredFile) -> str:
    versions = list(file.versions.order_by("-pk"))
    more = f", and {len(versions) - 1:,} more of its versions" * (len(versions) > 1)
    return f"{versions[0] if versions else file.dataset}{more}"
