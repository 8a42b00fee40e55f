"""What work on data may spend, by the site's settings."""

import threading
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext

from workbench.engine.budget import Budget
from workbench.engine.daily.cache import Cache
from workbench.engine.errors import UserError
from workbench.engine.machine import address_limit, total_memory
from workbench.ui.words import term

GATE_SECONDS = 1


class _Abandoned(threading.Event):
    def __init__(self, disconnected: Callable[[], bool]) -> None:
        super().__init__()
        self._disconnected = disconnected

    def is_set(self) -> bool:
        return self._disconnected()


def preview_budget(request: HttpRequest | None = None) -> Budget:
    """With a request, the work also stops when the browser no longer waits for it."""
    disconnected = request.META.get("waitress.client_disconnected") if request else None
    cancelled = _Abandoned(disconnected) if disconnected else threading.Event()
    return Budget(settings.PREVIEW_SECONDS, settings.PREVIEW_BYTES, settings.SCRATCH_ROOT, cancelled)


def work_budget(memory: int | None = None, seconds: int | None = None) -> Budget:
    """For a run, a load or an export."""
    return Budget(seconds or settings.RUN_SECONDS, memory, settings.SCRATCH_ROOT)


def run_allowance() -> int:
    """The bytes that one run may take. A quarter of the memory is left to the server and idle workers."""
    if settings.RUN_BYTES:
        return settings.RUN_BYTES
    share = total_memory() * 3 // 4 // settings.RUNS_AT_ONCE
    # Threads and allocators reserve far more addresses than they use.
    return min(share, limit // 3) if (limit := address_limit()) else share


def partials_cache() -> Cache:
    return Cache(settings.PARTIALS_ROOT, settings.PARTIAL_BYTES)


class Busy(UserError):
    pass


class Gate:
    """Keeps slow work from taking every thread of the web server."""

    def __init__(self, places: int, work: str) -> None:
        self._places, self._work = threading.BoundedSemaphore(places), work

    def __enter__(self) -> None:
        if not self._places.acquire(timeout=GATE_SECONDS):
            raise Busy(
                gettext("Tagloom is busy with other {work}. Try again in a moment.").format(
                    work=term(self._work)
                )
            )

    def __exit__(self, *error: object) -> None:
        self._places.release()
