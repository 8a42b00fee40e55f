"""Makes a slice's partial: its rows by entity code, summed up by entity and day where that shrinks them.

The columns are `code`, `day` unless the slice has only one, and for an operand `x` either `x` itself or
`x_count`, `x_sum`, `x_min` and `x_max`. An operand that is counted distinct is always there as it is.
Rows are in order of code, so that adding them up walks through memory. It is several times as fast.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.daily.events import Events, Operand
from workbench.engine.daily.slices import Slice
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import And, Expression, Literal, Not
from workbench.engine.extents import may_hold, undecided
from workbench.engine.frames.batches import whole
from workbench.engine.frames.evaluation import Evaluator
from workbench.engine.frames.keys import Keys, Speller
from workbench.engine.frames.numbers import narrowed
from workbench.engine.frames.ranking import ascending
from workbench.engine.frames.row_groups import RowGroup
from workbench.engine.plan import Function
from workbench.engine.trees import columns_in
from workbench.engine.types import BOOLEAN, DATE, MAX_PRECISION

STATES = {
    Function.COUNT: "count",
    Function.SUM: "sum",
    Function.AVG: "sum",
    Function.MIN: "min",
    Function.MAX: "max",
}
_SAMPLED = 64


@dataclass(frozen=True)
class Batch:
    """The rows of a row group that count."""

    ids: pa.Array
    keys: Keys
    values: dict[str, pa.Array]
    nameless: Counter[date]
    """Each day that has a readable row, with the number of its wanted rows that have no entity."""


def read(events: Events, part: Slice, speller: Speller, calculator: Calculator) -> list[Batch]:
    return [_read(events, part.day, group, speller, calculator) for group in part.groups]


def _read(
    events: Events, only: date | None, group: RowGroup, speller: Speller, calculator: Calculator
) -> Batch:
    def open_part(*tests: Expression) -> Expression:
        """What the statistics leave to be tested."""
        test = And((events.dated, *tests))
        return (
            And(undecided(test, group.extents)) if may_hold(test, group.extents) else Literal(False, BOOLEAN)
        )

    def days_of(test: Expression) -> dict[date, int]:
        if isinstance(test, Literal):
            return {}
        if only and test == And(()):
            return {only: group.rows}
        return {
            each["values"]: each["counts"]
            for each in evaluate(day).filter(evaluate(test)).value_counts().to_pylist()
        }

    day = Literal(only, DATE) if only else events.day
    seen, nameless = open_part(), open_part(events.wanted, events.nameless)
    counted = open_part(events.wanted, Not(events.nameless))
    values = [each.value for each in events.operands]
    evaluate = Evaluator(
        group.read(columns_in(seen, nameless, counted, day, events.entity, *values)), calculator
    )
    arrays = {"id": evaluate(events.entity), **({} if only else {"day": evaluate(day)})}
    arrays |= {each.name: _needed_of(evaluate(each.value), each) for each in events.operands}
    if counted != And(()):
        arrays = {name: array.filter(evaluate(counted)) for name, array in arrays.items()}
    ids = arrays.pop("id")
    days = Counter(dict.fromkeys(days_of(seen), 0) | days_of(nameless))
    return Batch(ids, speller.spell([ids], len(ids)), arrays, days)


def _needed_of(values: pa.Array, operand: Operand) -> pa.Array:
    return pc.if_else(values.is_valid(), True, None) if operand.functions == (Function.COUNT,) else values


def partial_of(events: Events, batches: list[Batch], codes: NDArray[np.int32]) -> pa.Table:
    columns = {name: pa.chunked_array([each.values[name] for each in batches]) for name in batches[0].values}
    rows = _summed_up(events, pa.table({"code": codes, **columns}), codes)
    order = ascending(rows["code"].to_numpy())
    return pa.table([whole(narrowed(column)).take(order) for column in rows.columns], names=rows.column_names)


def _summed_up(events: Events, rows: pa.Table, codes: NDArray[np.int32]) -> pa.Table:
    distinct = [each.name for each in events.operands if Function.COUNT_DISTINCT in each.functions]
    keys = [name for name in rows.column_names if name in ("code", "day", *distinct)]
    sample = rows.select(keys).take(np.flatnonzero(codes % _SAMPLED == 0))
    shrinks = 2 * len(sample.group_by(keys, use_threads=False).aggregate([])) <= len(sample)
    if not (shrinks and all(_adds_up(rows[each.name], each) for each in events.operands)):
        return rows
    states = [(each.name, state) for each in events.operands for state in _states(each)]
    return rows.group_by(keys, use_threads=False).aggregate(states)


def _states(operand: Operand) -> list[str]:
    return sorted({"count", *(STATES[each] for each in operand.functions if each in STATES)})


def _adds_up(values: pa.ChunkedArray, operand: Operand) -> bool:
    """Arrow's sums wrap, and its extremes pass over NaN."""
    type = values.type
    if pa.types.is_floating(type) and not pc.all(pc.is_finite(values), min_count=0).as_py():
        return False
    if "sum" not in _states(operand):
        return True
    reach = max(abs(end.as_py() or 0) for end in pc.min_max(values).values()) * len(values)
    if pa.types.is_decimal(type):
        return reach < 10 ** (MAX_PRECISION - 1 - type.scale)
    return reach < (sys.float_info.max if pa.types.is_floating(type) else 2**63)
