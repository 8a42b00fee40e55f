"""Arrow's fixed-width values as NumPy numbers, and back: a decimal is a count of its smallest unit."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def valid(array: pa.Array) -> NDArray[np.bool_]:
    return array.is_valid().to_numpy(zero_copy_only=False)


def halves(array: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The low and the high 64 bits of decimals."""
    both = _buffer(array, np.int64, 2)
    return both[::2], both[1::2]


def numbers(array: pa.Array) -> NDArray:
    """float64 or int64, but integers as they are, and Python's for wide decimals. NULL gives any number."""
    if pa.types.is_decimal(array.type):
        low, high = halves(array)
        if array.type.precision <= 18 or np.array_equal(high, low >> 63):
            return low
        return (high.astype(object) << 64) + low.view(np.uint64).astype(object)
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.int64())
    if pa.types.is_date32(array.type):
        return _buffer(array, np.int32).astype(np.int64)
    return _buffer(array, np.float64 if pa.types.is_floating(array.type) else f"i{array.type.byte_width}")


def narrowed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Integers in the fewest bytes that hold them short of either extreme."""
    if column.type != pa.int64():
        return column
    reach = max(abs(end.as_py() or 0) for end in pc.min_max(column).values()) + 1
    fitting = (type for type in (pa.int8(), pa.int16(), pa.int32()) if reach < 2 ** (type.bit_width - 1))
    return column.cast(next(fitting, column.type), safe=False)


def widened(array: pa.Array) -> pa.Array:
    return array.cast(pa.int64()) if pa.types.is_integer(array.type) else array


def from_numbers(values: NDArray, present: NDArray[np.bool_], type: pa.DataType) -> pa.Array:
    if pa.types.is_boolean(type):
        return pa.array(values != 0, mask=~present)
    if pa.types.is_decimal(type):
        values = _decimal_halves(values)
    else:
        values = values.astype(
            np.float64 if pa.types.is_floating(type) else f"i{type.byte_width}", copy=False
        )
    validity = None if present.all() else pa.py_buffer(np.packbits(present, bitorder="little"))
    return pa.Array.from_buffers(type, len(present), [validity, pa.py_buffer(values)])


def _decimal_halves(values: NDArray) -> NDArray[np.int64]:
    if values.dtype == object:
        low, high = (values & (2**64 - 1)).astype(np.uint64).view(np.int64), (values >> 64).astype(np.int64)
        return np.column_stack((low, high))
    return np.column_stack((values, values >> 63))


def _buffer(array: pa.Array, dtype: type | str, width: int = 1) -> NDArray:
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, (array.offset + len(array)) * width)[
        array.offset * width :
    ]
