"""The threads of one execution. Arrow and NumPy release the GIL while they work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa

from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.duck.formulas import Calculator
from workbench.engine.frames.batches import Tasks

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a batch, so more threads cost memory; and one thread consumes what they all make.
_MAX_THREADS = 8
_WATCH_SECONDS = 0.02


class Workers:
    """Made anew for each execution, since threads do not survive a fork."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._threads = min(pa.cpu_count(), _MAX_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, thread_name_prefix="pandas-worker")
        self._opened = ExitStack()
        self.calculator = self._opened.enter_context(closing(Calculator(budget)))

    def adopt(self, tables: Tables) -> Tables:
        """Closes them when the execution ends, however it ends."""
        return self._opened.enter_context(closing(tables))

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order, with only a few made ahead of their use."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self.start(work, item))
            if len(pending) > self._threads:
                yield self.finish(pending.popleft())
        while pending:
            yield self.finish(pending.popleft())

    def run(self, tasks: Tasks) -> Iterator[pd.DataFrame]:
        return self.map(lambda task: task(), tasks)

    def start(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._pool.submit(work, *arguments)

    def finish(self, future: Future[Result]) -> Result:
        self.budget.check()
        while wait([future], _WATCH_SECONDS).not_done:
            self.budget.check()
        return future.result()

    def finish_all(self, futures: Iterable[Future[None]]) -> None:
        for future in futures:
            self.finish(future)

    def close(self) -> None:
        """A kernel cannot be interrupted, so one that is running is left to end by itself."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        if self.budget.meter:
            self.budget.meter.pools.append(self._pool)
        self._opened.close()
