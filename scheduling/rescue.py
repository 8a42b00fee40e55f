"""Finds runs whose message or worker was lost."""

import logging
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Q, When

from scheduling import dispatch
from scheduling.attempts import Attempt
from scheduling.engine_choice import Reason, may_fall_back
from scheduling.guarding import guarded
from scheduling.models import Backfill, Run
from workbench.catalog.heartbeat import silent_since

logger = logging.getLogger(__name__)

State = Run.State
MAX_DEATHS = 3


@transaction.atomic
def sweep(now: datetime) -> None:
    runs = Run.objects.select_related("job__project", "revision")
    for run in runs.filter(state=State.RUNNING):
        guarded(_watch, run, now)
    for run in runs.filter(state=State.QUEUED, sent_at__isnull=False, heartbeat_at__lt=silent_since(now)):
        Run.objects.filter(pk=run.pk).update(heartbeat_at=now)
        guarded(dispatch.send, run)
    _adopt_abandoned(now)
    _release_stalled(now)


def _watch(run: Run, now: datetime) -> None:
    assert run.started_at is not None
    # Measured to its last sign of life, so that downtime is not taken for work.
    worked = (run.heartbeat_at - run.started_at).total_seconds()
    if run.delegated:
        _limit_workflow(run, now)
    elif worked >= run.timeout + settings.KILL_AFTER_SECONDS / 2:
        Attempt(run).fail(f"The run was killed at its limit of {run.timeout:,} seconds.", timed_out=True)
    elif run.heartbeat_at < silent_since(now):
        _rescue(Attempt(run))


def _limit_workflow(run: Run, now: datetime) -> None:
    assert run.started_at is not None
    if (limit := run.stated_timeout) and (now - run.started_at).total_seconds() >= limit:
        cause = f"The workflow was stopped at its limit of {limit:,} seconds."
        Attempt(run).fail(cause, timed_out=True, final=True)


def _rescue(attempt: Attempt) -> None:
    run = attempt.run
    logger.warning("%s: attempt %s went silent.", run, run.attempt, extra={"run": run.pk})
    if run.deaths + 1 >= MAX_DEATHS:
        advice = "If memory ran out, lower TAGLOOM_RUN_BYTES or TAGLOOM_RUNS_AT_ONCE."
        attempt.fail(f"Its worker died in {MAX_DEATHS} attempts. {advice}", final=True)
    else:
        attempt.log(f"The worker of attempt {run.attempt} went silent. The run will be tried again.")
        if may_fall_back(run):
            # A process that the kernel kills for its memory leaves no word of the cause.
            attempt.live.update(engine_reason=Reason.DIED)
        attempt.live.update(state=State.QUEUED, sent_at=None, deaths=run.deaths + 1, foreground=False)
        attempt.heed_pause()


def _adopt_abandoned(now: datetime) -> None:
    """The workers finish a backfill or a workflow whose command was killed."""
    left = Run.objects.filter(foreground=True, state__in=Run.OPEN)
    for backfill, pk in set(
        left.filter(parent=None).values_list("backfill", Case(When(backfill=None, then="pk")))
    ):
        together = Q(backfill=backfill) if backfill else Q(pk=pk) | Q(parent=pk)
        if not Run.objects.filter(together, foreground=True, heartbeat_at__gte=silent_since(now)).exists():
            left.filter(together).update(foreground=False)


def _release_stalled(now: datetime) -> None:
    """A backfill goes on when one of its runs ends, which a run that is deleted with its job never does."""
    steps = Run.objects.filter(backfill__isnull=False, parent=None)
    waiting = steps.filter(state=State.WAITING)
    going = steps.filter(state__in=Run.ACTIVE) | waiting.filter(look_at__isnull=False)
    unfinished = Backfill.objects.filter(pk__in=waiting.values("backfill"))
    for backfill in unfinished.exclude(pk__in=going.values("backfill")):
        dispatch.release(backfill, now)
