"""Sends emails and calls webhooks on the workers. The database holds the queue, as it does for runs."""

import logging
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from scheduling.alerts import calling, mailing
from scheduling.alerts.errors import Undelivered
from scheduling.alerts.models import Delivery
from workbench.catalog.waking import wake

logger = logging.getLogger(__name__)

State = Delivery.State
TASK = "scheduling.alerts.tasks.deliver"
AT_ONCE = 2
"""So that a receiver that hangs cannot occupy every worker."""
ATTEMPTS = 6
FIRST_WAIT = timedelta(seconds=15)
LIMIT_SECONDS = 45
LOST = timedelta(seconds=60)


@transaction.atomic
def wake_workers(now: datetime) -> None:
    unsent = Delivery.objects.filter(state__in=(State.PENDING, State.SENDING))
    for lost in unsent.filter(state=State.SENDING, woken_at__lt=now - LOST):
        _fail(lost, Undelivered("Its worker went silent."), now)
    room = AT_ONCE - unsent.filter(woken_at__gte=now - LOST).count()
    due = unsent.filter(state=State.PENDING, due_at__lte=now).exclude(woken_at__gte=now - LOST)
    for pk in list(due.order_by("attempts", "pk").values_list("pk", flat=True)[: max(room, 0)]):
        Delivery.objects.filter(pk=pk).update(woken_at=now)
        wake(TASK, pk, time_limit=LIMIT_SECONDS)


def deliver(delivery_id: int) -> None:
    now, own = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    claimable = own.filter(state=State.PENDING, due_at__lte=now)
    if not claimable.update(state=State.SENDING, attempts=F("attempts") + 1, woken_at=now, due_at=now):
        return
    delivery = own.get()
    try:
        (calling if delivery.webhook else mailing).send(delivery)
    except Undelivered as refusal:
        _fail(delivery, refusal, timezone.now())
    except Exception as error:
        logger.exception("%s failed.", delivery)
        _fail(delivery, Undelivered(f"Tagloom itself failed ({type(error).__name__})."), timezone.now())
    else:
        own.update(state=State.SENT, error="")
    wake_workers(timezone.now())


def _fail(delivery: Delivery, refusal: Undelivered, now: datetime) -> None:
    claimed = Delivery.objects.filter(pk=delivery.pk, state=State.SENDING, attempts=delivery.attempts)
    is_test = delivery.alert_id is None
    if refusal.final or is_test or delivery.attempts >= ATTEMPTS:
        claimed.update(state=State.FAILED, error=str(refusal))
    else:
        later = now + FIRST_WAIT * 4 ** (delivery.attempts - 1)
        claimed.update(state=State.PENDING, error=str(refusal), due_at=later, woken_at=None)
