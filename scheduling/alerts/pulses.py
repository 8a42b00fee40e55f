"""Signs of life from beat and from the workers.

They are times on files in the home, which all processes share. The worker's main process forks, so it must
hold no database connection, and a page learns of them without a query.
"""

import logging
import os
import time
from typing import Literal

from django.conf import settings

logger = logging.getLogger(__name__)

Source = Literal["beat", "worker"]
INTERVAL_SECONDS = 2


def give(source: Source) -> None:
    path, now = settings.PULSE_ROOT / source, time.time()
    try:
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (now, now))
    except OSError as error:
        logger.warning("The pulse of the %s could not be written: %s", source, error)


def keep_giving(source: Source) -> None:
    while True:
        give(source)
        time.sleep(INTERVAL_SECONDS)


def age(source: Source) -> float | None:
    """In seconds. None if it has never been heard."""
    try:
        return time.time() - (settings.PULSE_ROOT / source).stat().st_mtime
    except FileNotFoundError:
        return None


def is_heard(source: Source) -> bool:
    seconds = age(source)
    return seconds is not None and seconds <= max(settings.SILENCE_SECONDS, 5 * INTERVAL_SECONDS)


def is_silent(source: Source) -> bool:
    """Not while it may still be starting."""
    return time.time() >= settings.PULSES_EXPECTED_AT and not is_heard(source)
