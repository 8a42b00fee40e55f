"""Sorts and limits."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.frames.batches import Tasks, arrays_of, concatenate, frame_of, ready, spans
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Limit, Sort


def sort(plan: Sort, tasks: Tasks, workers: Workers) -> Tasks:
    frame = _first(plan, list(workers.run(tasks)), None, workers)
    for span in spans(len(frame)):
        yield ready(frame.iloc[span])


def top(plan: Sort, count: int, tasks: Tasks, workers: Workers) -> Tasks:
    """The first `count` rows of a sort, without holding many more."""
    kept: list[pd.DataFrame] = []
    for frame in workers.run(tasks):
        kept.append(frame)
        if sum(map(len, kept)) > 2 * count:
            kept = [_first(plan, kept, count, workers)]
    yield ready(_first(plan, kept, count, workers))


def _first(plan: Sort, frames: list[pd.DataFrame], count: int | None, workers: Workers) -> pd.DataFrame:
    arrays = arrays_of(concatenate(frames, plan.columns))
    keys = [(key.column.id, "descending" if key.descending else "ascending") for key in plan.total_order]
    order = pc.sort_indices(pa.record_batch(arrays), keys)[:count]
    taken = workers.map(lambda array: array.take(order), arrays.values())
    return frame_of(dict(zip(arrays, taken, strict=True)), len(order))


def limit(plan: Limit, tasks: Tasks, workers: Workers) -> Tasks:
    start, stop = plan.offset, plan.offset + plan.count
    for frame in workers.run(tasks):
        yield ready(frame.iloc[max(start, 0) : stop])
        start, stop = start - len(frame), stop - len(frame)
        if stop <= 0:
            return
