"""Moves runs from waiting to a worker. The database holds the queue, so limits and priorities are ours."""

from collections import Counter
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from scheduling.guarding import guarded
from scheduling.models import Backfill, Job, Run
from scheduling.passing import deciding
from scheduling.readiness import blockers
from scheduling.workflows import flow
from workbench.catalog.waking import wake

State = Run.State
TASK = "scheduling.tasks.execute_run"
LOOKS_AT_ONCE = 50
"""So that the write lock is held briefly. The next tick goes on with the rest."""
LOOK_AGAIN = timedelta(minutes=1)
"""An upstream's end brings a look at once. This catches the rest, such as a dependency that was removed."""


@transaction.atomic
def advance(now: datetime | None = None) -> None:
    now = now or timezone.now()
    due = Run.objects.filter(state=State.WAITING, look_at__lte=now)
    for run in due.select_related("job__project", "job__published").order_by(
        "look_at", "business_date", "pk"
    )[:LOOKS_AT_ONCE]:
        if not guarded(_look, run, now):
            Run.objects.filter(pk=run.pk).update(look_at=now + LOOK_AGAIN)
    _admit(now)


def ended(run: Run, now: datetime | None = None) -> None:
    """Called in the transaction that ends a run, so that its dependents start at once."""
    now = now or timezone.now()
    for each in filter(None, [run, flow.follow(run)]):
        nudge(each, now)
    advance(now)


def nudge(run: Run, now: datetime) -> None:
    # An early time puts them before the routine looks.
    dependents = Run.objects.filter(
        state=State.WAITING, backfill=None, job__dependencies__upstream=run.job_id
    )
    dependents.update(look_at=now - LOOK_AGAIN)
    if run.backfill:
        release(run.backfill, now)


def release(backfill: Backfill, now: datetime) -> None:
    """Lets the runs of its earliest unfinished dates be looked at."""
    unfinished = backfill.steps.filter(state__in=(State.WAITING, *Run.ACTIVE))
    dates = unfinished.order_by("business_date").values_list("business_date", flat=True).distinct()
    unfinished.filter(state=State.WAITING, business_date__in=list(dates[: backfill.dates_at_once])).update(
        look_at=now
    )


def pause_with(job: Job, runs: QuerySet[Run]) -> None:
    unstarted = runs.filter(state__in=(State.WAITING, State.QUEUED))
    unstarted.update(state=State.PAUSED, paused_with_job=True, sent_at=None, note=pause_note(job))


def pause_note(job: Job) -> str:
    return f"It is paused, since {job.paused_by} paused the job."


def _look(run: Run, now: datetime) -> None:
    own = Run.objects.filter(pk=run.pk)
    if run.hold or (run.not_before and run.not_before > now):
        own.update(look_at=None if run.hold else run.not_before)
    elif not (waiting_for := blockers(run)):
        instead = deciding.instead_of_working(run, now)
        own.update(look_at=None, sent_at=None, **instead or {"state": State.QUEUED})
        if "finished_at" in instead:
            nudge(run, now)
    elif run.backfill and (lost := next((a.run for a in waiting_for if a.run and not a.run.is_open), None)):
        note = f"Skipped, since run {lost.pk}, which it depends on, did not succeed."
        own.update(state=State.SKIPPED, finished_at=now, note=note)
        nudge(run, now)
    else:
        own.update(look_at=now + LOOK_AGAIN)


def _admit(now: datetime) -> None:
    """One place always stays out of a backfill's reach, as one worker stays out of all runs' reach."""
    started = Run.objects.filter(
        Q(state=State.RUNNING) | Q(state=State.QUEUED, sent_at__isnull=False), foreground=False
    )
    of_job = Counter(started.values_list("job", flat=True))
    going = list(started.exclude(state=State.RUNNING, delegated=True).values_list("backfill", flat=True))
    room, backfill_room = settings.RUNS_AT_ONCE - len(going), max(settings.RUNS_AT_ONCE - 1, 1)
    backfill_room -= sum(backfill is not None for backfill in going)
    queue = Run.objects.filter(state=State.QUEUED, sent_at=None, foreground=False).select_related(
        "job", "revision"
    )
    queue = queue.order_by(F("backfill").asc(nulls_first=True), "business_date", "planned_at", "pk")
    passed_over = Q(pk=0)
    while room > 0:
        run = queue.exclude(passed_over).first()
        if run is None or (run.backfill_id and backfill_room <= 0):
            return
        if _must_wait(run, of_job[run.job_id]):
            passed_over |= Q(job=run.job_id, parent__isnull=run.parent_id is None)
            continue
        Run.objects.filter(pk=run.pk).update(sent_at=now, heartbeat_at=now)
        send(run)
        of_job[run.job_id] += 1
        room, backfill_room = room - 1, backfill_room - bool(run.backfill_id)


def _must_wait(run: Run, going: int) -> bool:
    """A workflow answers for the jobs that follow it."""
    return not (run.parent_id and run.job.follows_id) and going >= run.job.concurrency


def send(run: Run) -> None:
    """Work stops itself at its timeout. Celery kills native code that does not."""
    wake(TASK, run.pk, time_limit=run.timeout + settings.KILL_AFTER_SECONDS)
