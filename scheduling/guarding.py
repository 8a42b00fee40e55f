"""Keeps one broken job or run from stopping the work on all the others."""

import logging
from collections.abc import Callable

from django.db import transaction

from scheduling.models import Run

logger = logging.getLogger(__name__)


def guarded(work: Callable[..., object], *arguments: object) -> bool:
    """Does it in a transaction of its own. False if it failed, which the server's log then explains."""
    try:
        with transaction.atomic():
            work(*arguments)
    except Exception:
        about = next(({"run": each.pk} for each in arguments if isinstance(each, Run)), {})
        logger.exception("%s failed for %s.", getattr(work, "__name__", work), arguments, extra=about)
        return False
    return True
