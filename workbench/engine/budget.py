"""What one piece of work may spend, and how it is told to stop."""

import math
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.engine.errors import Stopped
from workbench.engine.metering import Meter
from workbench.engine.words import gettext, ngettext

if TYPE_CHECKING:
    from workbench.engine.spark.cluster import Cluster


@dataclass(frozen=True)
class Budget:
    seconds: float = math.inf
    memory: int | None = None
    """Bytes, for DuckDB."""
    scratch: Path | None = None
    """A folder in which to make temporary folders."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    began: float = field(default_factory=time.monotonic)
    meter: Meter | None = None
    """A run has one."""
    cluster: "Cluster | None" = None
    """With one, every plan is executed there, whatever engine is named."""

    def check(self) -> None:
        """Long work calls this between its batches."""
        if self.cancelled.is_set():
            raise Stopped(gettext("The work was cancelled."))
        if time.monotonic() - self.began > self.seconds:
            raise Stopped(
                ngettext(
                    "The work was stopped at its limit of {seconds:,g} second.",
                    "The work was stopped at its limit of {seconds:,g} seconds.",
                    1 if self.seconds == 1 else 2,
                ).format(seconds=self.seconds)
            )
        if self.meter:
            self.meter.check()
