"""Makes the runs whose time has come, or whose inputs have new data."""

import logging
from datetime import date, datetime, timedelta
from itertools import islice, takewhile

from django.db import transaction
from django.db.models import F, Max, Q, QuerySet

from scheduling import dispatch
from scheduling.models import Job, Run
from scheduling.schedules import RunType
from scheduling.timetable import Planned, Timetable
from workbench.catalog.models import Version

logger = logging.getLogger(__name__)

State = Run.State
JOBS_AT_ONCE = 100
RUNS_AT_ONCE = 200
"""Of one job. Both keep a tick short, and the next goes on with the rest."""
MOMENT = timedelta(seconds=1)
BROKEN_PAUSE = timedelta(minutes=5)


def reschedule(job: Job, before: Timetable | None, now: datetime) -> None:
    """Starts nothing for the past, but never passes over a date that the old schedule still owed."""
    after = job.timetable
    owed = next(before.after(job.scheduled_until), None) if before and job.scheduled_until else None
    if after is None or before is None or after.schedule != before.schedule:
        job.scheduled_until = now if after else None
        if after and owed:
            job.scheduled_until = _resume_from(job, after, owed, now)
    if not (after and after.schedule.on_data):
        job.seen_version = None
    elif job.seen_version is None:
        job.seen_version = Version.objects.aggregate(last=Max("pk"))["last"] or 0
    _plan_next(job)


def _resume_from(job: Job, timetable: Timetable, owed: Planned, now: datetime) -> datetime:
    if owed.run_at <= now:
        return owed.run_at - MOMENT
    times = timetable.planned(owed.business_date)
    begun = job.runs.filter(trigger=Run.Trigger.SCHEDULE, business_date=owed.business_date).exists()
    return min(now, times[-1] - MOMENT) if times and not begun else now


def _plan_next(job: Job) -> None:
    planned = job.next_planned
    job.next_run_at, job.planned_zone = planned.run_at if planned else None, job.project.timezone


def start_due_runs(now: datetime) -> None:
    moved = Q(next_run_at__isnull=False) & ~Q(planned_zone=F("project__timezone"))
    due = Job.objects.filter(Q(next_run_at__lte=now) | moved).order_by("next_run_at")
    with transaction.atomic():
        for job in due.select_for_update(of=["self"]).select_related("project", "published")[:JOBS_AT_ONCE]:
            try:
                with transaction.atomic():
                    _make_due_runs(job, now)
            except Exception:
                logger.exception("%s could not be scheduled.", job)
                Job.objects.filter(pk=job.pk).update(
                    next_run_at=now + BROKEN_PAUSE, planned_zone=job.project.timezone
                )


def _make_due_runs(job: Job, now: datetime) -> None:
    timetable = job.timetable
    assert timetable
    assert job.scheduled_until
    due = takewhile(lambda planned: planned.run_at <= now, timetable.after(job.scheduled_until))
    for planned in list(islice(due, RUNS_AT_ONCE)):
        following = next(timetable.after(planned.run_at), None) if timetable.schedule.latest_only else None
        if not job.runs.filter(trigger=Run.Trigger.SCHEDULE, planned_at=planned.run_at).exists():
            is_missed = following is not None and following.run_at <= now
            _make(job, Run.Trigger.SCHEDULE, planned.business_date, planned.run_at, now, is_missed)
        job.scheduled_until = planned.run_at
    _plan_next(job)
    job.save(update_fields=["scheduled_until", "next_run_at", "planned_zone"])


def _make(job: Job, trigger: str, day: date, at: datetime, now: datetime, is_missed: bool = False) -> None:
    assert job.timetable
    verdict = job.timetable.verdict(day)
    run = Run(job=job, revision=job.published, trigger=trigger, business_date=day, planned_at=at, look_at=now)
    run.type = verdict.type
    cause = f"the condition “{verdict.condition.name}”" if verdict.condition else "its schedule"
    if is_missed:
        run.state, run.note = (
            State.SKIPPED,
            "Skipped, since a later time has come and the schedule says latest only.",
        )
    elif verdict.error:
        run.state, run.error = State.FAILED, verdict.error
    elif verdict.type is RunType.DRY_RUN:
        run.state, run.note = State.SUCCEEDED, f"A dry run, by {cause}: it did no work."
    elif verdict.type is RunType.PAUSED:
        run.state, run.note = State.PAUSED, f"It is paused by {cause}."
    elif job.paused_by:
        run.state, run.note = State.PAUSED, f"It is paused, since {job.paused_by} paused the job."
    run.finished_at = None if run.is_open else now
    run.save()
    if not run.is_open:
        dispatch.nudge(run, now)


def follow_new_data(now: datetime) -> None:
    """Reads the catalog's commit log, which is its versions in order."""
    held = Run.objects.filter(state=State.WAITING).exclude(hold="")
    for run in held.select_related("job"):
        if _new_versions(run.job, run.held_version).exists():
            held.filter(pk=run.pk).update(hold="", look_at=now)
    last = Version.objects.aggregate(last=Max("pk"))["last"] or 0
    for job in Job.objects.filter(seen_version__lt=last).select_related("project", "published"):
        try:
            _start_for_new_data(job, last, now)
        except Exception:
            logger.exception("%s could not be started for its new data.", job)


def _new_versions(job: Job, after: int) -> QuerySet[Version]:
    stored = [dataset.view_of_id or dataset.pk for dataset in job.inputs()]
    return Version.objects.filter(dataset__in=stored, pk__gt=after).exclude(dataset__in=job.outputs())


@transaction.atomic
def _start_for_new_data(job: Job, last: int, now: datetime) -> None:
    seen, timetable = job.seen_version or 0, job.timetable
    if not timetable or not Job.objects.filter(pk=job.pk, seen_version=seen).update(seen_version=last):
        return
    arrived = _new_versions(job, seen).filter(pk__lte=last)
    # A table that a run wrote is new for that run's date.
    dated = arrived.values_list("business_date", "runs__business_date")
    for day in sorted({own or made_for or job.project.yesterday() for own, made_for in dated}):
        unstarted = job.runs.filter(
            trigger=Run.Trigger.DATA, business_date=day, state__in=(State.WAITING, State.QUEUED, State.PAUSED)
        )
        if timetable.covers(day) and not unstarted.exists():
            _make(job, Run.Trigger.DATA, day, now, now)
