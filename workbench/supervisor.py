"""Keeps the worker and beat running for as long as the command that started them."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Self

from django.conf import settings

from workbench.engine.errors import UserError

logger = logging.getLogger(__name__)

START_SECONDS = 10


class Service:
    def __init__(self, name: str) -> None:
        self.name = name
        self._start()

    def _start(self) -> None:
        self.started = time.monotonic()
        # In its own group, so that Ctrl-C reaches only the supervisor, and the pool can be ended whole.
        # -P keeps the current folder off the import path.
        search_path = filter(None, [str(settings.PACKAGE.parent), os.environ.get("PYTHONPATH")])
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workbench.background", self.name],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "C_FORCE_ROOT": "1"},
            process_group=0,
        )

    def keep_running(self) -> None:
        if (status := self.process.poll()) is None:
            return
        self.kill()
        if status > 0 and time.monotonic() - self.started < START_SECONDS:
            raise UserError(f"The {self.name} could not start: see its messages above.")
        logger.warning("The %s ended with status %s, and is being started again.", self.name, status)
        self._start()

    def ask_to_stop(self) -> None:
        """Beat has nothing to finish, and Celery's own handler fails if it is still starting."""
        self.process.send_signal(signal.SIGKILL if self.name == "beat" else signal.SIGTERM)

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class Supervisor:
    def __init__(self, names: Sequence[str], stop_seconds: float) -> None:
        self.names, self.stop_seconds, self.signals = names, stop_seconds, 0

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._hear)
        self.services = [Service(name) for name in self.names]
        return self

    def _hear(self, *_: object) -> None:
        self.signals += 1

    def keep_running(self) -> None:
        """Until the first signal."""
        while not self.signals:
            for service in self.services:
                service.keep_running()
            time.sleep(0.1)

    def __exit__(self, *_: object) -> None:
        """A worker takes nothing new, and ends with its last task. A run that is cut short is tried again."""
        for service in self.services:
            service.ask_to_stop()
        deadline = time.monotonic() + self.stop_seconds
        for service in self.services:
            while service.process.poll() is None and self.signals < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            service.kill()
