"""Keeps one broken job or run from stopping the work on all the others."""

import logging
from collections.abc import Callable

from django.db import transaction

logger = logging.getLogger(__name__)


def guarded(work: Callable[..., object], *arguments: object) -> bool:
    """Does it in a transaction of its own. False if it failed, which the server's log then explains."""
    try:
        with transaction.atomic():
            work(*arguments)
    except Exception:
        logger.exception("%s failed for %s.", getattr(work, "__name__", work), arguments)
        return False
    return True
