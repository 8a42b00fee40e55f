"""What is new in a job's inputs. The catalog's commit log is its versions in order."""

from datetime import date

from django.db.models import QuerySet

from scheduling.models import Job
from workbench.catalog.models import Version


def new_versions(job: Job, after: int) -> QuerySet[Version]:
    stored = [dataset.view_of_id or dataset.pk for dataset in job.inputs()]
    return Version.objects.filter(dataset__in=stored, pk__gt=after).exclude(dataset__in=job.outputs())


def new_dates(job: Job, last: int | None = None) -> list[date]:
    """The business dates for which a job that follows its inputs has yet to get a run."""
    arrived = new_versions(job, job.seen_version or 0)
    arrived = arrived.filter(pk__lte=last) if last else arrived
    # A table that a run wrote is new for that run's date.
    found = {
        (backfill, own or made_for or job.project.yesterday())
        for own, made_for, backfill in arrived.values_list(
            "business_date", "runs__business_date", "runs__backfill"
        )
    }
    backfilled = job.runs.filter(backfill__in={backfill for backfill, _ in found if backfill}, parent=None)
    return sorted({day for _, day in found - set(backfilled.values_list("backfill", "business_date"))})
