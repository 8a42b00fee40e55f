"""The database says what work there is. A message only wakes a worker."""

import logging
from functools import partial

from celery import current_app
from django.db import transaction
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)


def wake(task: str, *ids: int | str, time_limit: int | None = None) -> None:
    transaction.on_commit(partial(_send, task, ids, time_limit))


def _send(task: str, ids: tuple[int | str, ...], time_limit: int | None) -> None:
    try:
        current_app.send_task(task, ids, retry=False, time_limit=time_limit)
    except (OperationalError, OSError) as error:
        logger.warning("The broker took no message (%s). The sweep will send it again.", error)
