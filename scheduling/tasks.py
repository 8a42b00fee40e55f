from celery import shared_task
from django.utils import timezone

from scheduling import scheduler
from scheduling.attempts import Attempt


@shared_task
def execute_run(run_id: int) -> None:
    if attempt := Attempt.claim(run_id):
        attempt.execute()


@shared_task
def tick() -> None:
    scheduler.start_due_runs(timezone.now())
    scheduler.sweep(timezone.now())
