"""Holds a run to its memory allowance, and notes what each of its steps costs."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field

from workbench.engine.engines import Engine
from workbench.engine.errors import Stopped
from workbench.engine.machine import give_back_memory, memory_in_use, size_text
from workbench.engine.plan import Plan

_SAMPLE_SECONDS = 0.01


class Outgrown(Stopped):
    def __init__(self, allowance: int) -> None:
        super().__init__(f"The work passed its memory allowance of {size_text(allowance)}.")


@dataclass
class Meter:
    """Memory counts from what the process had when the measuring began."""

    allowance: int
    engine: Engine
    may_move: bool = False
    """Whether work that would not fit on pandas goes to DuckDB."""
    enforced: bool = False
    """Whether the work is stopped once it passes the allowance. DuckDB keeps to its own limit."""
    on_move: Callable[[], None] = lambda: None
    estimate: int = field(default=0, init=False)
    """The most that any plan so far was expected to need on pandas."""
    peak: int = field(default=0, init=False)
    pools: list[Executor] = field(default_factory=list, init=False)
    """Those that are closed. Work that was stopped may have left a kernel running in one."""

    @contextmanager
    def measuring(self) -> Iterator[None]:
        self._base, self._lap_peak, self._lap_began = memory_in_use(), 0, time.perf_counter()
        done = threading.Event()

        def sample() -> None:
            while not done.wait(_SAMPLE_SECONDS):
                self._sample()

        sampler = threading.Thread(target=sample, name="memory-meter", daemon=True)
        sampler.start()
        try:
            yield
        finally:
            done.set()
            sampler.join()

    def _sample(self) -> int:
        used = max(memory_in_use() - self._base, 0)
        self.peak, self._lap_peak = max(self.peak, used), max(self._lap_peak, used)
        return used

    def lap(self) -> tuple[float, int]:
        """The seconds and the peak memory since the last lap."""
        used, now = self._sample(), time.perf_counter()
        cost = now - self._lap_began, self._lap_peak
        self._lap_began, self._lap_peak = now, used
        return cost

    @property
    def lap_peak(self) -> int:
        self._sample()
        return self._lap_peak

    def give_back(self) -> None:
        """Or the next run would start from more than an idle worker has, and take that much unseen."""
        while self.pools:
            self.pools.pop().shutdown()
        give_back_memory()

    def check(self) -> None:
        if self.enforced and self.engine is Engine.PANDAS and self.peak > self.allowance:
            raise Outgrown(self.allowance)

    def engine_for(self, plan: Plan, wanted: Engine) -> Engine:
        """For an optimised plan that is about to run. One that only streams fits on any engine."""
        from workbench.engine.estimating import estimate, holds_rows  # It imports the data stack.

        if not (self.may_move and wanted is Engine.PANDAS and holds_rows(plan)):
            return wanted
        if self.engine is Engine.PANDAS:
            used = self._sample()
            self.estimate = max(self.estimate, used + estimate(plan, room=self.allowance - used))
            if self.estimate > self.allowance:
                self.engine = Engine.DUCKDB
                self.on_move()
        return self.engine
