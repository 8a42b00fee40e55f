"""Which old versions lose their rows. Their records stay, since reruns, undoing and staleness go by them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from scheduling.context import DATED
from scheduling.models import Run, RunInput
from scheduling.staleness.models import results_in_force
from workbench.catalog import files, records
from workbench.catalog.models import Export, StoredFile, Version, VersionFile
from workbench.keeping.models import Retention


def expire(policy: Retention, now: datetime) -> int:
    if policy.version_days is None:
        return 0
    old = Version.objects.filter(
        _followed(number=OuterRef("number") + 1, created_at__lt=now - timedelta(policy.version_days)),
        _followed(number=OuterRef("number") + policy.versions_kept),
        expired=False,
        dataset__bin=None,
    )
    since, count = None if policy.source_days is None else now - timedelta(policy.source_days), 0
    for dataset in set(old.values_list("dataset", flat=True)):
        candidates = list(old.filter(dataset=dataset).values_list("pk", flat=True))
        # Whatever begins to read one after this finds its files, which stay on the disk for longer than that.
        for ids in records.in_batches(sorted(set(candidates) - _needed(dataset, since))):
            _expire(dataset, ids)
            count += len(ids)
    return count


def current() -> QuerySet[Version]:
    return Version.objects.filter(~_followed(number=OuterRef("number") + 1))


def _followed(**by: object) -> Q:
    """Whether its chain has such a version."""
    found = Version.objects.filter(dataset=OuterRef("dataset"), **by)
    dated = Exists(found.filter(business_date=OuterRef("business_date")))
    return Q(dated) | Q(Exists(found.filter(business_date=None)), business_date=None)


def _needed(dataset: int, since: datetime | None) -> set[int]:
    own, inputs = Version.objects.filter(dataset=dataset), RunInput.objects.filter(version__dataset=dataset)
    unfinished = Q(run__state__in=Run.OPEN) | Q(run__parent__state__in=Run.OPEN)
    served = own.filter(~_followed(number__gt=OuterRef("number"), held=""), held="")
    # An audience that was restored still has the groups of the run that made it.
    restored = current().filter(original__isnull=False).values("original")
    return {
        *inputs.filter(unfinished).values_list("version", flat=True),
        *inputs.filter(run__in=_makers(dataset, since)).values_list("version", flat=True),
        *Export.objects.filter(version__dataset=dataset).values_list("version", flat=True),
        *served.values_list("pk", flat=True),
        *own.filter(runs__written__in=restored).values_list("pk", flat=True),
        *_one_for_each_date(own, since),
    }


def _makers(dataset: int, since: datetime | None) -> QuerySet[Run]:
    """Those of the results in force. “Why” and the search for late data go back to what they read."""
    readers = Run.objects.filter(inputs__version__dataset=dataset)
    results = results_in_force().filter(Q(runs__in=readers) | Q(original__runs__in=readers))
    if since:
        newer = Q(business_date__gt=OuterRef("business_date"))
        newer |= Q(business_date=None, number__gt=OuterRef("number"))
        is_latest = ~Exists(Version.objects.filter(newer, dataset=OuterRef("dataset")))
        results = results.filter(Q(created_at__gte=since) | is_latest)
    return Run.objects.filter(Q(written__in=results) | Q(written__in=results.values("original")))


def _one_for_each_date(versions: QuerySet[Version], since: datetime | None) -> set[int]:
    """Of a table that each date overwrites, a rerun of its readers takes that date's own version."""
    dated = versions.filter(DATED, business_date=None, undone=False).order_by("number")
    dated = dated.filter(created_at__gte=since) if since else dated
    return set(dict(dated.values_list("runs__business_date", "pk")).values())


@transaction.atomic
def _expire(dataset: int, ids: list[int]) -> None:
    Version.objects.filter(pk__in=ids).update(expired=True)
    VersionFile.objects.filter(version__in=ids).delete()
    unused = StoredFile.objects.filter(
        ~Exists(VersionFile.objects.filter(file=OuterRef("pk"))), dataset=dataset
    )
    files.release(unused.values_list("name", flat=True))
    unused.defer("bounds", "marks").delete()
