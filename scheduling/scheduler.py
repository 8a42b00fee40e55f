"""Makes the runs whose time has come, or whose inputs have new data."""

from datetime import date, datetime, timedelta
from itertools import islice, takewhile

from django.db import transaction
from django.db.models import F, Max, Min, Q

from scheduling import dispatch
from scheduling.arrivals import new_dates, new_versions
from scheduling.guarding import guarded
from scheduling.models import Job, Link, Run
from scheduling.schedules import RunType
from scheduling.timetable import DAY, Planned, Timetable, Verdict
from workbench.catalog.models import Version

State = Run.State
JOBS_AT_ONCE = 100
RUNS_AT_ONCE = 200
"""Of one job. Both keep a tick short, and the next goes on with the rest."""
MOMENT = timedelta(seconds=1)
BROKEN_PAUSE = timedelta(minutes=5)
MISSED = "Skipped, since a later time has come and the schedule says latest only."
BROKEN = "The job could not be scheduled. The server's log has the details. Mend it, and then rerun this."


def reschedule(job: Job, before: Timetable | None, now: datetime) -> None:
    """Starts nothing for the past, but never passes over a date that the old schedule still owed."""
    after = job.timetable
    owed = next(before.after(job.scheduled_until), None) if before and job.scheduled_until else None
    if after is None or before is None or after.schedule != before.schedule:
        job.scheduled_until = _resume_from(job, after, owed, now) if after else None
    if not (after and after.schedule.on_data):
        job.seen_version = None
    elif job.seen_version is None:
        job.seen_version = Version.objects.aggregate(last=Max("pk"))["last"] or 0
    _plan_next(job)


def _resume_from(job: Job, timetable: Timetable, owed: Planned | None, now: datetime) -> datetime:
    scheduled = job.runs.filter(trigger=Run.Trigger.SCHEDULE)
    begun = scheduled.aggregate(last=Max("business_date"))["last"]
    start = min(now, owed.run_at - MOMENT) if owed else now
    if owed and owed.business_date == begun:
        return start
    if owed and (times := timetable.planned(owed.business_date)):
        start = min(start, times[-1] - MOMENT)
    # A date that has had its run gets no second one for a later time of day.
    once = timetable.planned(begun) if begun else []
    return max(start, once[0]) if len(once) == 1 else start


def _plan_next(job: Job) -> None:
    planned = job.next_planned
    job.next_run_at, job.planned_zone = planned.run_at if planned else None, job.project.timezone


def start_due_runs(now: datetime) -> None:
    moved = Q(next_run_at__isnull=False) & ~Q(planned_zone=F("project__timezone"))
    due = Job.objects.filter(Q(next_run_at__lte=now) | moved).order_by("next_run_at")
    with transaction.atomic():
        for job in due.select_related("project", "published")[:JOBS_AT_ONCE]:
            until, at = job.scheduled_until, job.next_run_at
            if not guarded(_make_due_runs, job, now):
                guarded(_put_off, job, until, at, now)


def _put_off(job: Job, until: datetime, at: datetime, now: datetime) -> None:
    """Its first missed time fails, so that its owner hears. The rest are made up once it is mended."""
    if at <= now and not job.runs.filter(trigger=Run.Trigger.SCHEDULE, planned_at__gt=until).exists():
        _fail(job, Run.Trigger.SCHEDULE, at.astimezone(job.project.zone).date() - DAY, at, now)
    again = now + BROKEN_PAUSE if at <= now else at
    Job.objects.filter(pk=job.pk).update(next_run_at=again, planned_zone=job.project.timezone)


def _fail(job: Job, trigger: str, day: date, at: datetime, now: datetime) -> None:
    run = Run(job=job, revision=job.published, trigger=trigger, business_date=day, planned_at=at)
    run.state, run.error, run.finished_at = State.FAILED, BROKEN, now
    run.save()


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


def opening(job: Job, verdict: Verdict) -> tuple[State, str]:
    """The state in which a run is made, and why."""
    if verdict.error:
        return State.FAILED, verdict.error
    if verdict.type is RunType.DRY_RUN:
        return State.SUCCEEDED, verdict.note
    if verdict.type is RunType.PAUSED:
        return State.PAUSED, verdict.note
    return (State.PAUSED, dispatch.pause_note(job)) if job.paused_by else (State.WAITING, "")


def _make(job: Job, trigger: str, day: date, at: datetime, now: datetime, is_missed: bool = False) -> None:
    assert job.timetable
    verdict = job.timetable.verdict(day)
    run = Run(job=job, revision=job.published, trigger=trigger, business_date=day, planned_at=at, look_at=now)
    run.state, why = (State.SKIPPED, MISSED) if is_missed else opening(job, verdict)
    run.error, run.note = (why, "") if run.state == State.FAILED else ("", why)
    run.type, run.paused_with_job = verdict.type, verdict.type is RunType.NORMAL
    run.finished_at = None if run.is_open else now
    run.save()
    if not run.is_open:
        dispatch.nudge(run, now)


def follow_new_data(now: datetime) -> None:
    held = Run.objects.filter(state=State.WAITING).exclude(hold="")
    for run in held.select_related("job"):
        if new_versions(run.job, run.held_version).exists():
            held.filter(pk=run.pk).update(hold="", look_at=now)
    last = Version.objects.aggregate(last=Max("pk"))["last"] or 0
    behind = Job.objects.filter(seen_version__lt=last)
    if (seen := behind.aggregate(seen=Min("seen_version"))["seen"]) is None:
        return
    written = Version.objects.filter(pk__gt=seen).values("dataset")
    reads = Link.objects.filter(Q(dataset__in=written) | Q(dataset__view_of__in=written), writes=False)
    behind.exclude(pk__in=reads.values("job")).update(seen_version=last)
    for job in behind.select_related("project", "published"):
        guarded(_start_for_new_data, job, last, now)


def _start_for_new_data(job: Job, last: int, now: datetime) -> None:
    if Job.objects.filter(pk=job.pk, seen_version=job.seen_version).update(seen_version=last):
        for day in [] if job.follows_id else new_dates(job, last):
            if not guarded(_start_for_date, job, day, now):
                _fail(job, Run.Trigger.DATA, day, now, now)


def _start_for_date(job: Job, day: date, now: datetime) -> None:
    assert job.timetable
    unstarted = job.runs.filter(
        trigger=Run.Trigger.DATA, business_date=day, state__in=(State.WAITING, State.QUEUED, State.PAUSED)
    )
    if job.timetable.covers(day) and not unstarted.exists():
        _make(job, Run.Trigger.DATA, day, now, now)
