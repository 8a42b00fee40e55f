"""The running state of one aggregate function for every group. It is given no NULLs.

Updates land at random, so a state is kept in as few bytes as it needs, to stay in the processor's cache.
"""

from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.engine.arrow import arrow_type
from workbench.engine.failures import Overflow
from workbench.engine.frames.batches import BATCH_ROWS, whole
from workbench.engine.frames.gathering import Concatenation, Median
from workbench.engine.frames.keys import Speller
from workbench.engine.frames.numbering import Codes, Numbering, grown
from workbench.engine.frames.numbers import from_numbers, numbers, widened
from workbench.engine.frames.outcomes import Outcome
from workbench.engine.plan import Function, Measure
from workbench.engine.types import FLOAT, INTEGER, Kind, Type

_INT32, _INT64 = np.iinfo(np.int32), np.iinfo(np.int64)


class Accumulator(Protocol):
    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        """`codes` are the values' groups, of which there are `groups` so far."""

    def result(self, outcome: Outcome) -> pa.Array: ...


def accumulator(measure: Measure) -> Accumulator:
    assert measure.operand
    function, type = measure.function, measure.operand.type
    if function is Function.MEDIAN:
        return Median()
    if function is Function.CONCAT:
        return Concatenation(measure.separator)
    if function is Function.COUNT_DISTINCT:
        return _Distinct()
    if function in (Function.SUM, Function.AVG):
        return _Sum(type) if function is Function.SUM else _Average(type)
    if type.kind is Kind.TEXT or type.precision > 18:
        return _WideExtreme(function, type)
    return _Extreme(function, type)


class Counter:
    def __init__(self) -> None:
        self._counts: NDArray = np.zeros(0, np.int32)
        self._total = 0

    def add(self, codes: Codes, groups: int, times: NDArray | None = None) -> None:
        """Each code counts once, unless `times` says how often."""
        self._total += len(codes) if times is None else int(times.sum())
        width = np.int32 if self._total <= _INT32.max else np.int64
        self._counts = grown(self._counts, groups).astype(width, copy=False)
        if groups == 1:
            self._counts[0] = self._total
        else:
            np.add.at(self._counts, codes, width(1) if times is None else times.astype(width))

    def outcome(self, groups: int, order: Codes | None = None) -> Outcome:
        return Outcome(groups, self._counts, order)


class _Distinct:
    def __init__(self) -> None:
        self._speller, self._pairs, self._counter = Speller(), Numbering(), Counter()

    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        _, new = self._pairs.add(self._speller.spell([pa.array(codes), widened(values)], len(codes)))
        self._counter.add(codes[new], groups)

    def result(self, outcome: Outcome) -> pa.Array:
        return pa.array(self._counter.outcome(outcome.groups, outcome.order).counts)


class _Sum:
    """Adds in 64 bits for as long as no total could leave them, and then in Python's integers."""

    def __init__(self, type: Type) -> None:
        self._type = type
        self._totals: NDArray = np.zeros(0, np.float64 if type == FLOAT else np.int64)
        self._reach = 0

    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        terms = numbers(values)
        self._totals = grown(self._totals, groups)
        if self._totals.dtype == np.int64:
            self._reach += max(int(terms.max()), -int(terms.min())) * len(terms)
            if self._reach > _INT64.max:
                self._totals = self._totals.astype(object)
        with np.errstate(over="ignore", invalid="ignore"):
            np.add.at(self._totals, codes, terms.astype(self._totals.dtype, copy=False))

    def result(self, outcome: Outcome) -> pa.Array:
        totals, type = self._finite(outcome), Function.SUM.result(self._type)
        if totals.dtype == object and len(totals):
            greatest = _INT64.max if type == INTEGER else 10**type.precision - 1
            if totals.max() > greatest or totals.min() < (_INT64.min if type == INTEGER else -greatest):
                raise Overflow
        return from_numbers(totals, outcome.present, arrow_type(type))

    def _finite(self, outcome: Outcome) -> NDArray:
        totals = outcome.of(self._totals)
        if self._type == FLOAT and not np.isfinite(totals).all():
            raise Overflow
        return totals


class _Average(_Sum):
    def result(self, outcome: Outcome) -> pa.Array:
        totals = self._finite(outcome).astype(np.float64)
        return from_numbers(
            totals / (np.maximum(outcome.counts, 1) * 10.0**self._type.scale), outcome.present, pa.float64()
        )


class _Extreme:
    def __init__(self, function: Function, type: Type) -> None:
        self._type = type
        self._pick = np.maximum if function is Function.MAX else np.minimum
        self._groups = 0
        self._best: NDArray = np.zeros(0, np.float64 if type == FLOAT else np.int8)

    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        """Values in fewer than 64 bits must leave their type's two extremes free."""
        terms = numbers(values)
        if terms.itemsize > self._best.itemsize:
            unset, self._best = self._best == self._start, self._best.astype(terms.dtype)
            self._best[unset] = self._start
        self._best = grown(self._best, groups)
        self._best[self._groups : groups] = self._start
        self._groups = groups
        self._pick.at(self._best, codes, terms.astype(self._best.dtype, copy=False))

    @property
    def _start(self) -> float:
        if self._type == FLOAT:
            return -np.inf if self._pick is np.maximum else np.inf
        ends = np.iinfo(self._best.dtype)
        return ends.min if self._pick is np.maximum else ends.max

    def result(self, outcome: Outcome) -> pa.Array:
        best = outcome.of(self._best)
        return from_numbers(
            best.astype(np.promote_types(best.dtype, np.int64), copy=False),
            outcome.present,
            arrow_type(self._type),
        )


class _WideExtreme:
    """For values that NumPy cannot hold: candidates pile up, and are thinned to one for each group."""

    def __init__(self, function: Function, type: Type) -> None:
        self._function = function.value
        self._candidates = pa.schema({"code": pa.int64(), "value": arrow_type(type)}).empty_table()

    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        self._candidates = pa.concat_tables([self._candidates, pa.table({"code": codes, "value": values})])
        if len(self._candidates) > 2 * groups + BATCH_ROWS:
            self._thin()

    def result(self, outcome: Outcome) -> pa.Array:
        self._thin()
        rows = np.zeros(outcome.groups, np.intp)
        rows[self._candidates["code"].to_numpy()] = np.arange(len(self._candidates))
        return whole(self._candidates["value"]).take(pa.array(outcome.of(rows), mask=~outcome.present))

    def _thin(self) -> None:
        best = self._candidates.group_by("code", use_threads=False).aggregate([("value", self._function)])
        self._candidates = pa.table({"code": best["code"], "value": best[f"value_{self._function}"]})
