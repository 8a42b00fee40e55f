from celery import shared_task
from django.utils import timezone

from scheduling.alerts import deliveries, watching


@shared_task
def watch() -> None:
    watching.watch(timezone.now())


@shared_task
def deliver(delivery_id: int) -> None:
    deliveries.deliver(delivery_id)
