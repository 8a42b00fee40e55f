"""Holds what a formula or a query gives to the budget, and to the values that our types have."""

from collections.abc import Sequence
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.failures import BadValue, OutOfMemory, quoted
from workbench.engine.values import value_text
from workbench.engine.words import gettext

_VECTOR_ROWS = 2048
_CALENDARS = {pa.date32(): date, pa.timestamp("us"): datetime}


def fetched(result: duckdb.DuckDBPyRelation, rows: int, budget: Budget) -> Tables:
    """In tables of about so many rows.

    DuckDB does not count a result against its memory, so texts, which may be very long, come a few at a time.
    """
    step = _VECTOR_ROWS if budget.memory and "VARCHAR" in map(str, result.types) else rows
    with result.to_arrow_reader(step) as reader:
        batches, count, size = [], 0, 0
        for batch in reader:
            batches.append(batch)
            count, size = count + len(batch), size + batch.nbytes
            if budget.memory and size > budget.memory:
                raise OutOfMemory(budget.memory)
            if count >= rows:
                yield pa.Table.from_batches(batches).combine_chunks()
                batches, count, size = [], 0, 0
        if batches:
            yield pa.Table.from_batches(batches).combine_chunks()


def checked(values: pa.ChunkedArray, operands: Sequence[pa.Array] = ()) -> pa.ChunkedArray:
    """NaN becomes NULL. An infinity or a day outside the calendar is refused, naming its row's operands."""
    if pa.types.is_floating(values.type) and not pc.all(pc.is_finite(values), min_count=0).as_py():
        _refuse(pc.is_inf(values), operands, gettext("is too large for a float"))
        return pc.if_else(pc.is_nan(values), None, values)
    if calendar := _CALENDARS.get(values.type):
        outside = pc.or_(pc.less(values, calendar.min), pc.greater(values, calendar.max))
        _refuse(outside, operands, gettext("is outside the years 1 to 9999"))
    return values


def _refuse(wrong: pa.ChunkedArray, operands: Sequence[pa.Array], fault: str) -> None:
    if (row := pc.index(wrong, True).as_py()) < 0:
        return
    given = [quoted(value_text(array[row].as_py())) for array in operands if array[row].is_valid]
    raise BadValue(
        gettext("The result for {given} {fault}.").format(given=", ".join(given), fault=fault)
        if given
        else gettext("A result {fault}.").format(fault=fault)
    )
