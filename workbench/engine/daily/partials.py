"""Makes a slice's partial: its rows by entity code, summed up by entity and day where that shrinks them.

The columns are `code`, `day` unless the slice has only one, and for an operand `x` either `x` itself or
`x_count`, `x_sum`, `x_min` and `x_max`. An operand that is counted distinct is always there as it is.
Rows are in order of code, so that adding them up walks through memory. It is several times as fast.
"""

import math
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
_SAMPLE_ROWS = 2**12


@dataclass(frozen=True)
class Rows:
    """Those of a slice that count, before their entities have codes."""

    ids: list[tuple[pa.Array, Keys]]
    values: dict[str, pa.ChunkedArray]
    nameless: Counter[date]
    """Each day that has a readable row, with the number of its wanted rows that have no entity."""


def read(events: Events, part: Slice, speller: Speller, calculator: Calculator) -> Rows:
    tables, nameless = [], Counter[date]()
    for group in part.groups:
        table, days = _read(events, part.day, group, calculator)
        tables.append(table)
        nameless.update(days)
    rows = _summed_up(events, pa.concat_tables(tables))
    ids = [(each, speller.spell([each], len(each))) for each in rows["id"].chunks]
    return Rows(ids, {name: rows[name] for name in rows.column_names if name != "id"}, nameless)


def _read(
    events: Events, only: date | None, group: RowGroup, calculator: Calculator
) -> tuple[pa.Table, dict[date, int]]:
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
    return pa.table(arrays), dict.fromkeys(days_of(seen), 0) | days_of(nameless)


def _needed_of(values: pa.Array, operand: Operand) -> pa.Array:
    return pc.if_else(values.is_valid(), True, None) if operand.functions == (Function.COUNT,) else values


def partial_of(rows: Rows, codes: NDArray[np.int32]) -> pa.Table:
    order = ascending(codes)
    values = {name: whole(narrowed(column)).take(order) for name, column in rows.values.items()}
    return pa.table({"code": codes.take(order), **values})


def _summed_up(events: Events, rows: pa.Table) -> pa.Table:
    distinct = [each.name for each in events.operands if Function.COUNT_DISTINCT in each.functions]
    keys = [name for name in rows.column_names if name in ("id", "day", *distinct)]
    if rows.nbytes >= 2**31 or not _halves(rows.select(keys)):
        return rows
    if not all(_adds_up(rows[each.name], each) for each in events.operands):
        return rows
    # Arrow groups by texts with narrow offsets four times as fast.
    narrow = _recast(rows, pa.large_string(), pa.string())
    states = [(each.name, state) for each in events.operands for state in _states(each)]
    summed = narrow.group_by(keys, use_threads=False).aggregate(states)
    return _recast(summed, pa.string(), pa.large_string()).combine_chunks()


def _recast(rows: pa.Table, old: pa.DataType, new: pa.DataType) -> pa.Table:
    return rows.cast(pa.schema(each.with_type(new) if each.type == old else each for each in rows.schema))


def _halves(keys: pa.Table) -> bool:
    """Whether half of the rows repeat a key, by Chao's estimate, which a few busy keys do not mislead."""
    if not (count := len(keys)):
        return False
    random, step = np.random.default_rng(0), max(count / _SAMPLE_ROWS, 1)
    sample = pa.Table.from_batches(
        [
            each.take(random.choice(len(each), math.ceil(len(each) / step), replace=False))
            for each in keys.to_batches()
        ]
    )
    times = sample.group_by(keys.column_names, use_threads=False).aggregate([([], "count_all")])["count_all"]
    _, once, twice, *_ = np.bincount(times.to_numpy(), minlength=3).tolist()
    share = len(sample) / count
    unseen = once**2 * (1 - share) / max(2 * twice * (1 - share) + once * share, 1)
    return 2 * (len(times) + unseen) <= count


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
