"""Gives a column another type, where no value is changed by it."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.failures import quoted
from workbench.engine.spelling import column_text
from workbench.engine.types import BOOLEAN, DATE, FLOAT, MAX_PRECISION, TEXT, TIMESTAMP, Type

INTEGER_DIGITS = 19
# A float holds every number of this many digits.
FLOAT_DIGITS = 15
# A leading zero, a plus sign or a space would be lost.
EXACT_TEXT = rf"^-?(0|[1-9]\d{{0,{MAX_PRECISION - 1}}})(\.\d{{1,{MAX_PRECISION}}})?$"
FLOAT_TEXT = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?$"


class Misfit(Exception):
    """Its text is the first value that does not fit."""


def fit(column: pa.ChunkedArray, type: Type) -> pa.ChunkedArray:
    if column.type == arrow_type(type):
        return column
    try:
        return pa.chunked_array([_cast(chunk, type) for chunk in column.chunks], arrow_type(type))
    except pa.ArrowInvalid:
        text = column_text(_first_misfit(column.combine_chunks(), type))[0].as_py()
        raise Misfit(quoted(text) if _is_text(column) else text) from None


def _cast(column: pa.Array, type: Type) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), arrow_type(type))
    if type == TEXT:
        return column_text(column)
    if type.is_number:
        return _to_float(column) if type == FLOAT else _to_exact(column, type)
    if type == BOOLEAN:
        _require(_is_text(column) and pc.match_substring_regex(column, "^(true|false)$", ignore_case=True))
        return column.cast(pa.bool_())
    # Arrow has a year 0, and Python does not.
    _require(
        pc.invert(pc.starts_with(column, "0000")) if _is_text(column) else pa.types.is_temporal(column.type)
    )
    times = column.cast(arrow_type(TIMESTAMP))
    if type == DATE:
        _require(pc.equal(times, pc.floor_temporal(times, unit="day")))
    return times.cast(arrow_type(type))


def _to_exact(column: pa.Array, type: Type) -> pa.Array:
    if pa.types.is_floating(column.type):
        size = pc.abs(column)
        in_range = pc.and_(pc.greater_equal(size, 10.0**-MAX_PRECISION), pc.less(size, 10.0**MAX_PRECISION))
        _require(pc.or_(in_range, pc.equal(size, 0)))
        # Arrow would round.
        column = column.cast(pa.string())
    elif _is_text(column) or (pa.types.is_decimal(column.type) and column.type.scale > type.scale):
        texts = column_text(column)
        _require(pc.match_substring_regex(texts, EXACT_TEXT))
        # To drop zeros Arrow divides, and for some long numbers finds a remainder where there is none.
        column = pc.replace_substring_regex(texts, r"(\.\d*[1-9])0+$|\.0+$", r"\1")
    else:
        _require(_is_exact(column))
    # With twice the digits, moving the point cannot overflow.
    return column.cast(pa.decimal256(2 * MAX_PRECISION, type.scale)).cast(arrow_type(type))


def _to_float(column: pa.Array) -> pa.Array:
    _require(pc.match_substring_regex(column, FLOAT_TEXT) if _is_text(column) else _is_exact(column))
    # Parsing text gives the nearest float, which Arrow's cast from a decimal does not.
    texts = column.cast(pa.large_string())
    is_long = pc.greater(pc.binary_length(texts), FLOAT_DIGITS)
    doubtful = texts.filter(pc.or_(is_long, pc.match_substring(pc.ascii_lower(texts), "e")))
    _require(all(Decimal(repr(float(text))) == Decimal(text) for text in doubtful.unique().to_pylist()))
    return texts.cast(pa.float64())


def _is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return pa.types.is_large_string(column.type) or pa.types.is_string(column.type)


def _is_exact(column: pa.Array) -> bool:
    return pa.types.is_integer(column.type) or pa.types.is_decimal(column.type)


def _require(holds: bool | pa.Array) -> None:
    if not (holds if isinstance(holds, bool) else holds.false_count == 0):
        raise pa.ArrowInvalid


def _first_misfit(column: pa.Array, type: Type) -> pa.Array:
    while len(column) > 1:
        half = len(column) // 2
        try:
            _cast(column[:half], type)
            column = column[half:]
        except pa.ArrowInvalid:
            column = column[:half]
    return column
