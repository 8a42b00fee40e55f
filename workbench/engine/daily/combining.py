"""Adds partials up into windows. A window that contains another goes on from it, so a day is added once."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.daily.partials import STATES
from workbench.engine.daily.roster import Roster
from workbench.engine.daily.shelf import Kept, Shelf
from workbench.engine.expressions import Column
from workbench.engine.frames.accumulators import Accumulator, Counter, accumulator
from workbench.engine.frames.batches import rows_where, whole
from workbench.engine.frames.numbering import Codes
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Function, Measure

Days = frozenset[date]
Windows = dict[Days, list[Measure]]
Addition = Callable[[], None]


class Combiner:
    """Of the entities that have a row on one of `days`, in order."""

    def __init__(
        self, shelf: Shelf, roster: Roster, partials: list[Kept], days: Days, workers: Workers
    ) -> None:
        self._shelf, self._partials, self._workers = shelf, partials, workers
        present = np.zeros(len(roster), np.bool_)

        def mark(kept: Kept) -> None:
            present[_codes(self._rows(kept, days, ["code"]))] = True

        list(workers.map(mark, self._touching(days)))
        present = present.take(roster.codes)
        self.ids = roster.ids.filter(present)
        self._size, self._order = len(roster), roster.codes[present].astype(np.intp)

    def measure(self, windows: Windows, names: dict[Column, str]) -> dict[Column, pa.Array]:
        results: dict[Column, pa.Array] = {}
        for chain in _chains(windows):
            totals, added = (
                _Totals((m for days in chain for m in windows[days]), names, self._size),
                Days(),
            )
            for at, days in enumerate(chain):
                self._add(totals, days - added)
                results |= totals.results(windows[days], self._order, self._workers)
                totals.keep_for([measure for later in chain[at + 1 :] for measure in windows[later]])
                added = days
        return results

    def _add(self, totals: "_Totals", days: Days) -> None:
        def prepare(kept: Kept) -> list[Addition]:
            return list(totals.additions(self._rows(kept, days)))

        for additions in self._workers.map(prepare, self._touching(days)):
            # NumPy holds the GIL while it adds, so other threads would gain nothing.
            for add in additions:
                add()

    def _touching(self, days: Days) -> list[Kept]:
        return [each for each in self._partials if not days.isdisjoint(each.nameless)]

    def _rows(self, kept: Kept, days: Days, names: list[str] | None = None) -> pa.Table:
        table = self._shelf.get(kept.file)
        wanted = table.select(names or table.column_names)
        if days.issuperset(kept.nameless):
            return wanted
        return wanted.filter(pc.is_in(table["day"], pa.array(days, pa.date32())))


def _chains(windows: Iterable[Days]) -> list[list[Days]]:
    """In each, a window contains the one before it."""
    chains: list[list[Days]] = []
    for days in sorted(windows, key=len):
        if inside := [chain for chain in chains if chain[-1] <= days]:
            max(inside, key=lambda chain: len(chain[-1])).append(days)
        else:
            chains.append([days])
    return chains


class _Totals:
    """For each operand its count, and the state of each function of it."""

    def __init__(self, measures: Iterable[Measure], names: dict[Column, str], size: int) -> None:
        self._names, self._size = names, size
        self._counters: dict[str, Counter] = {}
        self._states: dict[tuple[str, Function], Accumulator] = {}
        for measure in measures:
            self._counters[self._name(measure)] = Counter()
            if measure.function is not Function.COUNT:
                self._states[self._name(measure), measure.function] = accumulator(measure)

    def keep_for(self, measures: list[Measure]) -> None:
        keys = {(self._name(each), each.function) for each in measures}
        self._states = {key: state for key, state in self._states.items() if key in keys}
        self._counters = {name: self._counters[name] for name, _ in keys}

    def additions(self, rows: pa.Table) -> Iterator[Addition]:
        if not len(rows):
            return
        places = _codes(rows)
        read: dict[str, tuple[Codes, pa.Array]] = {}

        def column(operand: str, state: str | None) -> tuple[Codes, pa.Array]:
            name = summed if (summed := f"{operand}_{state}") in rows.column_names else operand
            if name not in read:
                read[name] = _without_nulls(places, whole(rows[name]))
            return read[name]

        for operand, counter in self._counters.items():
            codes, values = column(operand, "count")
            times = values.to_numpy() if f"{operand}_count" in rows.column_names else None
            yield partial(counter.add, codes, self._size, times)
        for (operand, function), state in self._states.items():
            codes, values = column(operand, STATES.get(function))
            if len(codes):
                yield partial(state.add, codes, values, self._size)

    def results(self, measures: list[Measure], order: Codes, workers: Workers) -> dict[Column, pa.Array]:
        outcomes = {name: counter.outcome(self._size, order) for name, counter in self._counters.items()}

        def result(key: tuple[str, Function]) -> pa.Array:
            outcome, state = outcomes[key[0]], self._states.get(key)
            return state.result(outcome) if state else pa.array(outcome.counts)

        # Measures may share a state, which only one thread may ask at a time.
        key_of = {each.output: (self._name(each), each.function) for each in measures}
        keys = list(dict.fromkeys(key_of.values()))
        arrays = dict(zip(keys, workers.map(result, keys), strict=True))
        return {output: arrays[key] for output, key in key_of.items()}

    def _name(self, measure: Measure) -> str:
        assert measure.operand
        return self._names[measure.operand]


def _codes(rows: pa.Table) -> Codes:
    return rows["code"].to_numpy().astype(np.intp)


def _without_nulls(places: Codes, values: pa.Array) -> tuple[Codes, pa.Array]:
    if values.null_count:
        places, values = places[rows_where(values.is_valid())], values.drop_null()
    return places, values
