"""How many rows a write has, and how many the like writes before it had."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Q, QuerySet

from workbench.catalog.models import Dataset, Version, Write

_PARTIAL = Q(write__mode=Write.Mode.INCREMENTAL) | Q(brought__isnull=False)


@dataclass(frozen=True)
class Volume:
    """A table's total would hide an empty day, so a write that keeps rows counts those that it brings."""

    rows: int
    is_partial: bool = False


def brought_by(write: Write | None) -> int | None:
    return write.added + write.replaced if write and write.mode == Write.Mode.INCREMENTAL else None


def volume_of(version: Version) -> Volume:
    brought = brought_by(version.write) if version.write else version.brought
    return Volume(version.rows) if brought is None else Volume(brought, is_partial=True)


def recent(dataset: Dataset, volume: Volume, day: date, last: int, before: Version | None) -> list[int]:
    """Newest first."""
    if dataset.per_date:
        return _by_date(dataset.versions.filter(business_date__lt=day), last)
    found = dataset.versions.filter(undone=False, original=None).select_related("write").order_by("-number")
    found = found.exclude(number=1, rows=0)  # It was only registered.
    if before:
        found = found.filter(number__lt=before.number)
    found = found.filter(_PARTIAL) if volume.is_partial else found.exclude(_PARTIAL)
    return [volume_of(version).rows for version in found[:last]]


def _by_date(versions: QuerySet[Version], last: int) -> list[int]:
    days = versions.order_by("-business_date").values_list("business_date", flat=True).distinct()[:last]
    found = versions.filter(business_date__in=list(days)).order_by("-business_date", "number")
    return list(dict(found.values_list("business_date", "rows")).values())
