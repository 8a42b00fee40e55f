from celery import shared_task
from django.utils import timezone

from workbench.keeping.erasure import work
from workbench.keeping.retention import pruning


@shared_task
def prune() -> None:
    pruning.prune(timezone.now())


@shared_task
def sweep_retention() -> None:
    pruning.send_for_worker(timezone.now())


@shared_task
def erase(erasure_id: int) -> None:
    work.carry_out(erasure_id)


@shared_task
def sweep_erasures() -> None:
    work.sweep(timezone.now())
