"""Executing runs in the calling process, with or without a server beside it."""

import time
from collections.abc import Callable

from django.db.models import QuerySet
from django.utils import timezone

from scheduling import dispatch
from scheduling.attempts import Attempt
from scheduling.models import Run

PAUSE_SECONDS = 0.05


def work_through(
    runs: QuerySet[Run],
    on_end: Callable[[Run], None] = lambda run: None,
    echo: Callable[[str], None] | None = None,
) -> None:
    """`runs` also finds those that are made on the way, for the nodes of a workflow."""
    while (unfinished := runs.filter(state__in=Run.OPEN).order_by("business_date", "pk")).exists():
        ready = unfinished.filter(state=Run.State.QUEUED).first()
        if ready and (attempt := Attempt.claim(ready.pk, echo)):
            attempt.execute()
            if ended := runs.exclude(state__in=Run.OPEN).filter(pk=ready.root.pk).first():
                on_end(ended)
        else:
            # Shows a server that they are not abandoned.
            unfinished.filter(pk__in=unfinished.exclude(state=Run.State.RUNNING)[:1]).update(
                heartbeat_at=timezone.now()
            )
            time.sleep(PAUSE_SECONDS)
            dispatch.advance()
