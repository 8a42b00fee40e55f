"""The threads of one execution. Arrow and NumPy release the GIL while they work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.frames.batches import Tasks

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds a batch, so more threads cost memory; and one thread consumes what they all make.
_MAX_THREADS = 8


class Workers:
    """Made anew for each execution, since threads do not survive a fork."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._threads = min(pa.cpu_count(), _MAX_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, thread_name_prefix="pandas-worker")

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order, with only a few made ahead of their use."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self._pool.submit(work, item))
            if len(pending) > self._threads:
                yield self._finish(pending.popleft())
        while pending:
            yield self._finish(pending.popleft())

    def run(self, tasks: Tasks) -> Iterator[pd.DataFrame]:
        return self.map(lambda task: task(), tasks)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _finish(self, future: Future[Result]) -> Result:
        self.budget.check()
        return future.result()
