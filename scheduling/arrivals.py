"""What is new in a job's inputs. The catalog's commit log is its versions in order."""

from datetime import date

from django.db.models import Q, QuerySet

from scheduling.models import Job, Run
from workbench.catalog.models import Version


def new_versions(job: Job, after: int) -> QuerySet[Version]:
    stored = [dataset.view_of_id or dataset.pk for dataset in job.inputs()]
    return Version.objects.filter(dataset__in=stored, pk__gt=after).exclude(dataset__in=job.outputs())


def new_dates(job: Job, last: int | None = None) -> list[date]:
    """The business dates for which a job that follows its inputs has yet to get a run."""
    arrived = new_versions(job, job.seen_version or 0)
    arrived = arrived.filter(pk__lte=last) if last else arrived
    # A table that a run wrote is new for that run's date.
    dated = [
        (pk, backfill, own or made_for or job.project.yesterday())
        for pk, own, made_for, backfill in arrived.values_list(
            "pk", "business_date", "runs__business_date", "runs__backfill"
        )
    ]
    found = {(backfill, day) for pk, backfill, day in dated if not _is_taken_in(job, pk, day)}
    backfilled = job.runs.filter(backfill__in={backfill for backfill, _ in found if backfill}, parent=None)
    return sorted({day for _, day in found - set(backfilled.values_list("backfill", "business_date"))})


def _is_taken_in(job: Job, version_id: int, day: date) -> bool:
    """A run that waited for several inputs starts as the last commits, before beat has seen that commit."""
    if not job.kind.follows_inputs:
        return False
    made_at = Version.objects.filter(pk=version_id).values("created_at")
    has_read = Q(state=Run.State.SUCCEEDED, inputs__version=version_id)
    will_read = Q(state=Run.State.RUNNING, started_at__gt=made_at)
    return job.runs.filter(has_read | will_read, business_date=day).exists()
