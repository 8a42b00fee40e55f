"""Temporary folders, and failures of the disk as errors that users can read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.engine.budget import Budget
from workbench.engine.errors import UserError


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
