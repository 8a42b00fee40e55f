"""Temporary folders, durable files, and failures of the disk as errors that users can read."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError

_SYNCS_AT_ONCE = 4


@contextmanager
def scratch_folder(budget: Budget) -> Iterator[Path]:
    if budget.scratch:
        budget.scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="tagloom-", dir=budget.scratch) as folder:
        yield Path(folder)


@contextmanager
def disk_errors(outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Arrow's own text holds the server's paths.
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise UserError(f"{outcome}: {cause.rstrip('.')}.") from error


def sync(path: Path | str) -> None:
    """Waits until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Syncer:
    """Waits for the disk in threads of its own, so that writers go on meanwhile."""

    def __init__(self) -> None:
        self._pool, self._syncs = ThreadPoolExecutor(_SYNCS_AT_ONCE, "syncer"), list[Future[None]]()

    def start(self, path: Path | str) -> None:
        self._syncs.append(self._pool.submit(sync, path))

    def finish(self) -> None:
        while self._syncs:
            self._syncs.pop().result()
