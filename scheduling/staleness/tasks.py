from celery import shared_task
from django.utils import timezone

from scheduling.staleness import repairs, watching


@shared_task
def watch() -> None:
    watching.send_for_worker(timezone.now())
    repairs.repair_automatically()


@shared_task
def examine(turn: int) -> None:
    watching.examine(turn)
