"""A hash join: the right input is held in memory, and the left streams past it."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.expressions import Column
from workbench.engine.frames.batches import Task, Tasks, array_of, arrays_of, frame_of, spans, take
from workbench.engine.frames.keys import Speller
from workbench.engine.frames.numbering import ABSENT, Codes, Numbering
from workbench.engine.frames.numbers import valid
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Join, key_type
from workbench.engine.types import FLOAT, Kind, Type


class _Index:
    """The right input, and its row numbers gathered by key."""

    def __init__(self, plan: Join, right: pd.DataFrame, workers: Workers) -> None:
        self._keys = [(left, key_type(left.type, right.type)) for left, right in plan.keys]
        self._speller, self._numbering = Speller(), Numbering()
        arrays = [
            _key(right, column, type) for (_, column), (_, type) in zip(plan.keys, self._keys, strict=True)
        ]
        self.codes = np.empty(len(right), np.intp)
        for span in spans(len(right)):
            workers.budget.check()
            keys = self._speller.spell([array[span] for array in arrays], span.stop - span.start)
            self.codes[span], _ = self._numbering.add(keys)
        self.is_unique = self._numbering.size == len(right)
        self._rows = np.argsort(self.codes)
        if self.is_unique:
            # A key's code is then its row, which saves each left row one wait for memory.
            right, self.codes = take(right, self._rows), np.arange(len(right))
        self.right = right
        # The extra last place is where ABSENT points: a key with no rows.
        self.counts = np.bincount(self.codes, minlength=self._numbering.size + 1)
        self._starts = np.cumsum(self.counts) - self.counts

    def look_up(self, task: Task) -> tuple[pd.DataFrame, Codes]:
        left = task()
        arrays = [_key(left, column, type) for column, type in self._keys]
        codes = self._numbering.find(self._speller.spell(arrays, len(left)))
        for array in arrays:
            if array.null_count:
                codes[~valid(array)] = ABSENT
        return left, codes

    def pairs(self, codes: Codes) -> Iterator[tuple[Codes, Codes]]:
        """The matching left and right row numbers, in batches, however much the join multiplies rows."""
        if self.is_unique:
            left = np.flatnonzero(codes != ABSENT)
            yield left, codes[left]
            return
        ends = np.cumsum(self.counts[codes])
        for span in spans(int(ends[-1]) if len(ends) else 0):
            places = np.arange(span.start, span.stop)
            left = np.searchsorted(ends, places, side="right")
            yield left, self._rows[self._starts[codes[left]] + ends[left] - 1 - places]


def join(plan: Join, left_tasks: Tasks, right: pd.DataFrame, workers: Workers) -> Tasks:
    index = _Index(plan, right, workers)
    right = index.right
    matched = np.zeros(len(index.counts), np.bool_)
    for left, codes in workers.map(index.look_up, left_tasks):
        if plan.how in ("right", "full"):
            matched[codes] = True
        if plan.how in ("semi", "anti"):
            yield partial(_padded, left, np.flatnonzero((codes == ABSENT) == (plan.how == "anti")), ())
            continue
        if index.is_unique and (codes != ABSENT).all():
            yield partial(_extended, left, right, codes)
            continue
        for left_rows, right_rows in index.pairs(codes):
            yield partial(_paired, left, left_rows, right, right_rows)
        if plan.how in ("left", "full"):
            yield partial(_padded, left, np.flatnonzero(codes == ABSENT), plan.right.columns)
    if plan.how in ("right", "full"):
        unmatched = np.flatnonzero(~matched[index.codes])
        for span in spans(len(unmatched)):
            yield partial(_padded, right, unmatched[span], plan.left.columns)


def _key(frame: pd.DataFrame, column: Column, type: Type) -> pa.Array:
    array = array_of(frame, column.id)
    if column.type == type:
        return array
    if type == FLOAT:
        # Only by way of text does a decimal become the nearest float.
        exact = array.cast(pa.string()) if column.type.kind is Kind.DECIMAL else array
        return exact.cast(pa.float64(), safe=False)
    wide = array.cast(pa.decimal256(76, type.scale))
    limit = pa.scalar(10 ** (type.precision - type.scale), wide.type)
    return pc.if_else(pc.less(pc.abs(wide), limit), wide, None).cast(arrow_type(type))


def _paired(left: pd.DataFrame, left_rows: Codes, right: pd.DataFrame, right_rows: Codes) -> pd.DataFrame:
    return pd.concat([take(left, left_rows), take(right, right_rows)], axis="columns")


def _extended(left: pd.DataFrame, right: pd.DataFrame, rows: Codes) -> pd.DataFrame:
    """Every left row has exactly one match, so the left columns are not copied."""
    return frame_of(arrays_of(left) | arrays_of(take(right, rows)), len(left))


def _padded(frame: pd.DataFrame, rows: Codes, missing: tuple[Column, ...]) -> pd.DataFrame:
    nulls = {column.id: pa.nulls(len(rows), arrow_type(column.type)) for column in missing}
    return pd.concat([take(frame, rows), frame_of(nulls, len(rows))], axis="columns")
