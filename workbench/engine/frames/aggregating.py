"""Aggregates batch by batch, so that memory grows with the groups and not with the rows."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.arrow import arrow_type
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import Column, Expression
from workbench.engine.frames.accumulators import Counter, accumulator
from workbench.engine.frames.batches import Task, Tasks, frame_of, whole
from workbench.engine.frames.evaluation import Evaluator
from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbering import Codes, Numbering
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Aggregate, Function, Measure


@dataclass(frozen=True)
class _Selection:
    """The rows of a batch that count, None being all, and their values."""

    rows: NDArray[np.intp] | None
    values: pa.Array | None


class _Tally:
    """The measures that share an operand and a condition, and so their rows and their count."""

    def __init__(self, operand: Column | None, where: Expression | None, measures: Iterable[Measure]) -> None:
        self._operand, self._where = operand, where
        self._measures = [each for each in measures if (each.operand, each.where) == (operand, where)]
        self._counter = Counter()
        self._states = {
            measure: accumulator(measure)
            for measure in self._measures
            if measure.function is not Function.COUNT
        }

    def select(self, evaluate: Evaluator) -> _Selection:
        values = evaluate(self._operand) if self._operand else None
        mask = evaluate(self._where) if self._where else None
        if values is not None and values.null_count:
            mask = values.is_valid() if mask is None else pc.and_(mask, values.is_valid())
        if mask is None or mask.true_count == len(mask):
            return _Selection(None, values)
        rows = pc.indices_nonzero(mask).to_numpy().view(np.intp)
        return _Selection(rows, values.filter(mask) if values is not None and self._states else None)

    def add(self, codes: Codes, selection: _Selection, groups: int) -> None:
        codes = codes if selection.rows is None else codes[selection.rows]
        if len(codes):
            self._counter.add(codes, groups)
            for state in self._states.values():
                state.add(codes, selection.values, groups)

    def results(self, groups: int) -> dict[str, pa.Array]:
        outcome = self._counter.outcome(groups)
        return {
            measure.output.id: self._states[measure].result(outcome)
            if measure in self._states
            else pa.array(outcome.counts)
            for measure in self._measures
        }


class _Groups:
    def __init__(self, columns: tuple[Column, ...]) -> None:
        self._columns = columns
        self._speller, self._numbering = Speller(), Numbering()
        self._found: list[list[pa.Array]] = [[] for _ in columns]

    def __len__(self) -> int:
        return self._numbering.size if self._columns else 1

    def prepare(self, evaluate: Evaluator, rows: int) -> tuple[list[pa.Array], Keys]:
        arrays = [evaluate(column) for column in self._columns]
        return arrays, self._speller.spell(arrays, rows)

    def add(self, arrays: list[pa.Array], keys: Keys) -> Codes:
        codes, examples = self._numbering.add(keys)
        for found, array in zip(self._found, arrays, strict=True):
            found.append(array.take(examples))
        return codes

    def results(self) -> dict[str, pa.Array]:
        return {
            column.id: whole(pa.chunked_array(found, arrow_type(column.type)))
            for column, found in zip(self._columns, self._found, strict=True)
        }


def aggregate(plan: Aggregate, tasks: Tasks, workers: Workers) -> pd.DataFrame:
    groups = _Groups(plan.keys)
    inputs = dict.fromkeys((measure.operand, measure.where) for measure in plan.measures)
    tallies = [_Tally(operand, where, plan.measures) for operand, where in inputs]
    adding: list[Future[None]] = []
    for arrays, keys, selections in workers.map(
        partial(_prepare, groups, tallies, workers.calculator), tasks
    ):
        # A batch is numbered here while the one before it is added up, each tally by one thread.
        codes = groups.add(arrays, keys)
        workers.finish_all(adding)
        adding = [
            workers.start(tally.add, codes, selection, len(groups))
            for tally, selection in zip(tallies, selections, strict=True)
        ]
    workers.finish_all(adding)
    results = groups.results()
    for measures in workers.map(lambda tally: tally.results(len(groups)), tallies):
        results |= measures
    return frame_of(results, len(groups))


def _prepare(
    groups: _Groups, tallies: list[_Tally], calculator: Calculator, task: Task
) -> tuple[list[pa.Array], Keys, list[_Selection]]:
    """The part of the work that changes no state, and so runs on any thread."""
    frame = task()
    evaluate = Evaluator(frame, calculator)
    return *groups.prepare(evaluate, len(frame)), [tally.select(evaluate) for tally in tallies]
