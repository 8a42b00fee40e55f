from celery import shared_task
from django.utils import timezone

from scheduling import dispatch, rescue, scheduler
from scheduling.attempts import Attempt


@shared_task
def execute_run(run_id: int) -> None:
    if attempt := Attempt.claim(run_id):
        attempt.execute()


@shared_task
def tick() -> None:
    for step in (scheduler.start_due_runs, scheduler.follow_new_data, rescue.sweep, dispatch.advance):
        step(timezone.now())
