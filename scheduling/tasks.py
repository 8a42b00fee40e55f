import logging

from celery import shared_task
from django.utils import timezone

from scheduling import dispatch, errands, rescue, scheduler
from scheduling.attempts import Attempt
from scheduling.guarding import guarded
from scheduling.models import Run, Trial
from scheduling.workflows import trials

logger = logging.getLogger(__name__)


@shared_task
def execute_run(run_id: int) -> None:
    if attempt := Attempt.claim(run_id):
        logger.info("%s: attempt %s started.", attempt.run, attempt.run.attempt)
        attempt.execute()
        state = Run.objects.filter(pk=run_id).values_list("state", flat=True).first() or "deleted"
        logger.info("%s: attempt %s ended. Its state: %s.", attempt.run, attempt.run.attempt, state)


@shared_task
def tick() -> None:
    for step in (scheduler.start_due_runs, scheduler.follow_new_data, rescue.sweep, dispatch.advance):
        guarded(step, timezone.now())


@shared_task
def try_workflow(trial_id: str) -> None:
    errands.carry_out(Trial, trial_id, trials.work)


@shared_task
def sweep_trials() -> None:
    errands.sweep(Trial)
