"""Sorts and limits."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.engine.frames.batches import Tasks, arrays_of, concatenate, frame_of, in_batches, ready, take
from workbench.engine.frames.ranking import first_rows
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Limit, Sort


def sort(plan: Sort, frame: pd.DataFrame, workers: Workers) -> Tasks:
    order = _order(plan, frame, len(frame), workers)
    # A column at a time, so that the one being read at random stays in the processor's cache.
    arrays = arrays_of(frame)
    taken = workers.map(lambda array: array.take(order), arrays.values())
    return in_batches(frame_of(dict(zip(arrays, taken, strict=True)), len(frame)))


def top(plan: Sort, count: int, tasks: Tasks, workers: Workers) -> Tasks:
    """The first `count` rows of a sort, without holding many more."""

    def first(frames: list[pd.DataFrame]) -> pd.DataFrame:
        frame = concatenate(frames, plan.columns)
        return take(frame, _order(plan, frame, min(count, len(frame)), workers))

    kept: list[pd.DataFrame] = []
    for frame in workers.run(tasks):
        kept.append(frame)
        if sum(map(len, kept)) > 2 * count:
            kept = [first(kept)]
    yield from in_batches(first(kept))


def _order(plan: Sort, frame: pd.DataFrame, count: int, workers: Workers) -> NDArray[np.intp]:
    return workers.finish(workers.start(first_rows, arrays_of(frame), plan.total_order, count))


def limit(plan: Limit, tasks: Tasks, workers: Workers) -> Tasks:
    start, stop = plan.offset, plan.offset + plan.count
    for task in tasks:
        # One at a time, since work that is done ahead would mostly be thrown away.
        frame = workers.finish(workers.start(task))
        yield ready(frame.iloc[max(start, 0) : stop])
        start, stop = start - len(frame), stop - len(frame)
        if stop <= 0:
            return
