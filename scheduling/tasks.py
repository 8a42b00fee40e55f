from celery import shared_task
from django.utils import timezone

from scheduling import scheduler
from scheduling.attempts import Attempt
from scheduling.models import Run
from scheduling.waiting import awaited_by


@shared_task
def execute_run(run_id: int) -> None:
    run = Run.objects.filter(pk=run_id).first()
    if run and not awaited_by(run).exists() and (attempt := Attempt.claim(run_id)):
        attempt.execute()


@shared_task
def tick() -> None:
    scheduler.start_due_runs(timezone.now())
    scheduler.sweep(timezone.now())
