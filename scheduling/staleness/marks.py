"""Marking results as stale, and taking the marks away."""

from collections.abc import Iterable
from datetime import date

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from scheduling.models import Job, Run
from scheduling.runs import require_runnable
from scheduling.staleness.models import Cause, Mark, Recheck
from workbench.catalog.models import Version
from workbench.engine.errors import UserError
from workbench.projects import audit
from workbench.projects.models import User

Change = tuple[int, str, str]


@transaction.atomic
def record(result: Version, run: Run, causes: list[Cause]) -> None:
    """Only a change that is new undoes a dismissal, or earns another automatic repair."""
    mark = Mark.objects.filter(version=result).first()
    was_stale = mark is not None and mark.dismissed_by_id is None
    if causes:
        mark = mark or Mark(version=result, run=run)
        _update(mark, causes)
    elif mark:
        mark.delete()
    if was_stale != bool(causes and mark and mark.dismissed_by_id is None):
        Recheck.objects.create(version=result, due_at=timezone.now())


def _update(mark: Mark, causes: list[Cause]) -> None:
    known = list(mark.causes.all()) if mark.pk else []
    # Running it again on a stale input mends nothing. That input's repair brings a change of its own.
    mendable = any(cause.changes for cause in causes) and not any(cause.removed for cause in causes)
    if not mark.version.runs.exists():
        # Whoever restored it chose these rows over the changes that had been made by then.
        mendable &= any(cause.changes and cause.version_id > mark.version_id for cause in causes)
    was_removed = any(cause.removed for cause in known)
    is_new = not known or bool(_changes(causes) - _changes(known))
    if is_new:
        mark.marked_at, mark.dismissed_by = timezone.now(), None
    mark.repairable = mendable and (is_new or was_removed or mark.repairable)
    mark.save()
    mark.causes.all().delete()
    for cause in causes:
        cause.mark = mark
    Cause.objects.bulk_create(causes)


def _changes(causes: Iterable[Cause]) -> set[Change]:
    return {(cause.source_id, day, digest) for cause in causes for day, digest in cause.changes.items()}


@transaction.atomic
def dismiss(user: User, job: Job, day: date) -> None:
    """Accepts the result as it is, and with it those that were stale only for having read it."""
    require_runnable(user, job)
    marks = list(Mark.objects.standing().filter(run__job=job, run__business_date=day))
    if not marks:
        raise UserError(gettext("The result of {job} for {day} is not stale.").format(job=job, day=day))
    Mark.objects.filter(pk__in=[mark.pk for mark in marks]).update(dismissed_by=user)
    Recheck.objects.bulk_create(Recheck(version_id=mark.version_id, due_at=timezone.now()) for mark in marks)
    audit.record(user, job.project, f"Dismissed the stale mark of {job} for {day}")
