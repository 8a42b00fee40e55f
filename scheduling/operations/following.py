"""Lets a run's page show the end of a short run as it happens, and not at its next poll."""

import threading
import time
from datetime import timedelta

from django.utils import timezone

from scheduling.models import Run

SHORT = timedelta(seconds=2)
WAIT_SECONDS = 0.4
LOOK_SECONDS = 0.01
# Each wait holds a thread of the web server.
_places = threading.BoundedSemaphore(3)


def wait_if_short(run: Run) -> bool:
    """Waits a moment for a run that was only just asked for. Returns whether it has."""
    is_young = run.state in Run.ACTIVE and timezone.now() - run.created_at < SHORT
    if not (is_young and _places.acquire(blocking=False)):
        return False
    try:
        going, until = Run.objects.filter(pk=run.pk, state__in=Run.ACTIVE), time.monotonic() + WAIT_SECONDS
        while going.exists() and time.monotonic() < until:
            time.sleep(LOOK_SECONDS)
    finally:
        _places.release()
    return True
