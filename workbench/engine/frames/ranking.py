"""The order of a sort. NumPy sorts a 64-bit digest of the first key, and Arrow settles only the ties."""

import operator
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.frames.evaluation import without_negative_zero
from workbench.engine.frames.keys import text_words
from workbench.engine.frames.numbers import halves, numbers, valid
from workbench.engine.plan import SortKey

_GREATEST = np.iinfo(np.int64).max


def first_rows(arrays: dict[str, pa.Array], keys: tuple[SortKey, ...], count: int) -> NDArray[np.intp]:
    """The numbers of the first `count` rows in order. `count` is at most the number of rows."""
    if not (count and keys):
        return np.arange(count)
    digests = _digests(arrays[keys[0].column.id], keys[0].descending)
    order = _roughly_first(digests, count)
    tied = _tied(digests[order])
    rows = order[tied]
    ties = pa.record_batch({key.column.id: arrays[key.column.id].take(rows) for key in keys})
    directions = [(key.column.id, "descending" if key.descending else "ascending") for key in keys]
    order[tied] = rows[pc.sort_indices(ties, directions).to_numpy()]
    return order[:count]


def _roughly_first(digests: NDArray[np.int64], count: int) -> NDArray[np.intp]:
    if count == len(digests):
        return ascending(digests)
    rows = np.flatnonzero(digests <= np.partition(digests, count - 1)[count - 1])
    return rows[np.argsort(digests[rows])]


def ascending(values: NDArray) -> NDArray[np.intp]:
    """Integers that leave room for their row numbers in the low bits sort three times as fast."""
    if not len(values):
        return np.arange(0)
    low, bits = int(values.min()), len(values).bit_length()
    if (int(values.max()) - low).bit_length() + bits > 63:
        return np.argsort(values)
    packed = np.subtract(values, low, dtype=np.int64)
    packed <<= bits
    packed |= np.arange(len(values))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def _tied(ordered: NDArray[np.int64]) -> NDArray[np.bool_]:
    same = ordered[1:] == ordered[:-1]
    return np.append(same, False) | np.append(False, same)


def _digests(array: pa.Array, descending: bool) -> NDArray[np.int64]:
    """A row that sorts earlier never has a greater digest."""
    digests = _text_digests(array) if pa.types.is_large_string(array.type) else _number_digests(array)
    if descending:
        digests = ~digests
    return np.where(valid(array), digests, _GREATEST) if array.null_count else digests


def _number_digests(array: pa.Array) -> NDArray[np.int64]:
    if pa.types.is_decimal(array.type):
        low, high = halves(array)
        return np.where(high == low >> 63, low, (high >> 63) ^ _GREATEST)
    values = numbers(without_negative_zero(array))
    if not pa.types.is_floating(array.type):
        return values
    # The bits of negative floats run backwards.
    bits = values.view(np.int64)
    return bits ^ ((bits >> 63) & _GREATEST)


def _text_digests(array: pa.Array) -> NDArray[np.int64]:
    """The eight bytes after the start that all the texts share, as IDs often do."""
    least, greatest = ((end.as_py() or "").encode() for end in pc.min_max(array).values())
    shared = sum(takewhile(bool, map(operator.eq, least, greatest)))
    words = text_words(array, 1, skip=shared)
    return next(words, np.zeros(len(array), np.uint64)).byteswap().view(np.int64) ^ ~_GREATEST
