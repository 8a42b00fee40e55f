"""Keeps the worker and beat running beside the web server, and stops them with it."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time

from django.conf import settings

from workbench.engine.errors import UserError

logger = logging.getLogger(__name__)

START_SECONDS = 10
STOP_SECONDS = 3


class Service:
    def __init__(self, name: str) -> None:
        self.name = name
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        # In its own session, so that Ctrl-C reaches only the supervisor, and the pool can be ended whole.
        # -P keeps the current folder off the import path.
        search_path = filter(None, [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH")])
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workbench.background", self.name],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "C_FORCE_ROOT": "1"},
            start_new_session=True,
        )

    def keep_running(self) -> None:
        if (status := self.process.poll()) is None:
            return
        self.kill()
        if status > 0 and time.monotonic() - self.started < START_SECONDS:
            raise UserError(f"The {self.name} could not start: see its messages above.")
        logger.warning("The %s ended with status %s, and is being started again.", self.name, status)
        self._start()

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def stop(services: list[Service]) -> None:
    """A run that is cut short has written nothing, and is retried at the next start."""
    for service in services:
        service.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for service in services:
        with contextlib.suppress(subprocess.TimeoutExpired):
            service.process.wait(max(deadline - time.monotonic(), 0))
        service.kill()
