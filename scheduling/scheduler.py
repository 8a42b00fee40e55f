"""What beat asks for every few seconds: start what is due, and rescue what is lost."""

import logging
from datetime import datetime
from itertools import takewhile

from django.conf import settings
from django.db import transaction

from scheduling.attempts import Attempt
from scheduling.models import Job, Run
from scheduling.runs import TASK
from scheduling.timetable import planned_after
from workbench.catalog.heartbeat import silent_since
from workbench.catalog.waking import wake

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3


def start_due_runs(now: datetime) -> None:
    made = []
    for job in Job.objects.exclude(scheduled_until=None).select_related("project", "published"):
        try:
            if (planned := job.next_planned) and planned.run_at <= now:
                made += _make_runs(job.pk, now)
        except Exception:
            logger.exception("%s could not be scheduled.", job)
    # Only now, so that each finds the runs that it must wait for.
    for run in sorted(made, key=lambda run: run.business_date):
        wake(TASK, run.pk)


@transaction.atomic
def _make_runs(job_id: int, now: datetime) -> list[Run]:
    # Read again under the lock, since another tick or a publication may have come between.
    job = Job.objects.select_for_update().get(pk=job_id)
    if job.scheduled_until is None:
        return []
    made, times = [], planned_after(job.shown.definition.schedule, job.project.zone, job.scheduled_until)
    for planned in takewhile(lambda planned: planned.run_at <= now, times):
        values = {"revision": job.published, "business_date": planned.business_date}
        made.append(job.runs.get_or_create(planned_at=planned.run_at, defaults=values)[0])
        Job.objects.filter(pk=job.pk).update(scheduled_until=planned.run_at)
    return made


@transaction.atomic
def sweep(now: datetime) -> None:
    silent = Run.objects.select_for_update().filter(heartbeat_at__lt=silent_since(now))
    for run in silent.filter(state=Run.State.RUNNING):
        _rescue(Attempt(run))
    for run_id in silent.filter(state=Run.State.QUEUED).order_by("pk").values_list("pk", flat=True):
        Run.objects.filter(pk=run_id).update(heartbeat_at=now)
        wake(TASK, run_id)


def _rescue(attempt: Attempt) -> None:
    run = attempt.run
    assert run.started_at is not None
    if (run.heartbeat_at - run.started_at).total_seconds() >= settings.RUN_SECONDS:
        attempt.fail(f"The run was killed at its limit of {settings.RUN_SECONDS:,} seconds.")
    elif run.attempt >= MAX_ATTEMPTS:
        attempt.fail(
            f"Its worker died in each of {run.attempt} attempts. If memory ran out, run it on DuckDB."
        )
    else:
        attempt.log(f"The worker of attempt {run.attempt} went silent. The run will be tried again.")
        attempt.live.update(state=Run.State.QUEUED)
