"""Claimed work shows that it is alive, and learns when the claim is taken away."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.ui.budgets import work_budget

logger = logging.getLogger(__name__)

INTERVAL_SECONDS = 0.5


def silent_since(now: datetime) -> datetime:
    """Work last heard of before this is taken to be lost."""
    return now - timedelta(seconds=settings.SILENCE_SECONDS)


@contextmanager
def heartbeat(claim: QuerySet, seconds: int | None = None) -> Iterator[Budget]:
    """Keeps `heartbeat_at` fresh on the claimed row. If `claim` stops matching, the budget is cancelled."""
    budget, done = work_budget(seconds=seconds), threading.Event()

    def beat() -> None:
        while not done.wait(INTERVAL_SECONDS):
            try:
                if not claim.update(heartbeat_at=timezone.now()):
                    budget.cancelled.set()
            except DatabaseError:
                logger.warning("A heartbeat could not be written.", exc_info=True)
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield budget
    finally:
        done.set()
        thread.join()


def cause_of(error: Exception, work: object) -> str:
    """What to tell the user. A fault of ours may quote data, so it goes only to the server's log."""
    if isinstance(error, UserError):
        return str(error)
    logger.error("%s failed.", work, exc_info=error)
    return f"Tagloom itself failed ({type(error).__name__}). The server's log has the details."
