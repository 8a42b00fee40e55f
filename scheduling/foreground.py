"""Executing a backfill in the calling process, with or without a server beside it."""

import time
from collections.abc import Callable

from django.utils import timezone

from scheduling import dispatch
from scheduling.attempts import Attempt
from scheduling.models import Backfill, Run

PAUSE_SECONDS = 0.05


def work_through(backfill: Backfill, on_end: Callable[[Run], None] = lambda run: None) -> None:
    while (unfinished := backfill.runs.filter(state__in=Run.OPEN).order_by("pk")).exists():
        ready = unfinished.filter(state=Run.State.QUEUED).first()
        if ready and (attempt := Attempt.claim(ready.pk)):
            attempt.execute()
            ready.refresh_from_db()
            on_end(ready)
        else:
            # Shows a server that the backfill is not abandoned.
            unfinished.filter(state=Run.State.WAITING, pk__in=unfinished[:1]).update(
                heartbeat_at=timezone.now()
            )
            time.sleep(PAUSE_SECONDS)
            dispatch.advance()
