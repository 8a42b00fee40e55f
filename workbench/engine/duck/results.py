"""Holds what a formula or a query gives to the values that our types have."""

from collections.abc import Sequence
from datetime import date, datetime

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.failures import BadValue, quoted
from workbench.engine.values import value_text

_CALENDARS = {pa.date32(): date, pa.timestamp("us"): datetime}


def checked(values: pa.ChunkedArray, operands: Sequence[pa.Array] = ()) -> pa.ChunkedArray:
    """NaN becomes NULL. An infinity or a day outside the calendar is refused, naming its row's operands."""
    if pa.types.is_floating(values.type) and not pc.all(pc.is_finite(values), min_count=0).as_py():
        _refuse(pc.is_inf(values), operands, "is too large for a float")
        return pc.if_else(pc.is_nan(values), None, values)
    if calendar := _CALENDARS.get(values.type):
        outside = pc.or_(pc.less(values, calendar.min), pc.greater(values, calendar.max))
        _refuse(outside, operands, "is outside the years 1 to 9999")
    return values


def _refuse(wrong: pa.ChunkedArray, operands: Sequence[pa.Array], fault: str) -> None:
    if (row := pc.index(wrong, True).as_py()) < 0:
        return
    given = [quoted(value_text(array[row].as_py())) for array in operands if array[row].is_valid]
    raise BadValue(f"The result for {', '.join(given)} {fault}." if given else f"A result {fault}.")
