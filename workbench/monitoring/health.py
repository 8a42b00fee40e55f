"""Whether what a web process needs is there. The causes go to the log, since anyone may ask."""

import logging
import os

from django.conf import settings
from django.db import Error, connection

logger = logging.getLogger(__name__)


def readiness() -> dict[str, bool]:
    """Pages work without the broker, workers and beat, so those are left to the metrics."""
    return {"database": _database_answers(), "home": os.access(settings.DATA_ROOT, os.R_OK | os.W_OK)}


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        logger.warning("The database does not answer: %s", error)
        return False
    return True
