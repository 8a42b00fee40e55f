"""Sorts and limits."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.engine.frames.batches import Tasks, arrays_of, concatenate, in_batches, ready, spans, take
from workbench.engine.frames.ranking import first_rows
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Limit, Sort


def sort(plan: Sort, frame: pd.DataFrame, workers: Workers) -> Tasks:
    order = _order(plan, frame, len(frame), workers)
    for span in spans(len(frame)):
        yield partial(take, frame, order[span])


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
    for frame in workers.run(tasks):
        yield ready(frame.iloc[max(start, 0) : stop])
        start, stop = start - len(frame), stop - len(frame)
        if stop <= 0:
            return
