"""Finds runs whose message or worker was lost."""

from datetime import datetime

from django.conf import settings
from django.db import transaction

from scheduling import dispatch
from scheduling.attempts import Attempt
from scheduling.models import Run
from workbench.catalog.heartbeat import silent_since

State = Run.State
MAX_DEATHS = 3


@transaction.atomic
def sweep(now: datetime) -> None:
    runs = Run.objects.select_for_update(of=["self"]).select_related("job__project", "revision")
    for run in runs.filter(state=State.RUNNING):
        assert run.started_at is not None
        # Measured to its last sign of life, so that downtime is not taken for work.
        if (
            run.heartbeat_at - run.started_at
        ).total_seconds() >= run.timeout + settings.KILL_AFTER_SECONDS / 2:
            Attempt(run).fail(f"The run was killed at its limit of {run.timeout:,} seconds.", timed_out=True)
        elif run.heartbeat_at < silent_since(now):
            _rescue(Attempt(run))
    for run in runs.filter(state=State.QUEUED, sent_at__isnull=False, heartbeat_at__lt=silent_since(now)):
        Run.objects.filter(pk=run.pk).update(heartbeat_at=now)
        dispatch.send(run)
    _adopt_abandoned(now)


def _rescue(attempt: Attempt) -> None:
    run = attempt.run
    if run.deaths + 1 >= MAX_DEATHS:
        attempt.fail(
            f"Its worker died in {MAX_DEATHS} attempts. If memory ran out, run it on DuckDB.", final=True
        )
    else:
        attempt.log(f"The worker of attempt {run.attempt} went silent. The run will be tried again.")
        attempt.live.update(state=State.QUEUED, sent_at=None, deaths=run.deaths + 1, foreground=False)


def _adopt_abandoned(now: datetime) -> None:
    """The workers finish a backfill whose command was killed."""
    left = Run.objects.filter(foreground=True, state__in=Run.OPEN)
    for backfill in set(left.values_list("backfill", flat=True)) - {None}:
        if not Run.objects.filter(
            backfill=backfill, foreground=True, heartbeat_at__gte=silent_since(now)
        ).exists():
            left.filter(backfill=backfill).update(foreground=False)
