"""The aggregate functions that need all of a group's values at once, and in order."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.frames.batches import whole
from workbench.engine.frames.numbering import Codes
from workbench.engine.frames.outcomes import Outcome


class _Gathering:
    def __init__(self, type: pa.DataType) -> None:
        self._type = type
        self._codes: list[Codes] = []
        self._values: list[pa.Array] = []

    def add(self, codes: Codes, values: pa.Array, groups: int) -> None:
        self._codes.append(codes)
        self._values.append(values.cast(self._type, safe=False))

    def _in_order(self) -> pa.Array:
        """Each group's values in turn, ascending."""
        codes = whole(pa.chunked_array(self._codes, pa.int64()))
        values = whole(pa.chunked_array(self._values, self._type))
        pairs = pa.record_batch({"code": codes, "value": values})
        return values.take(pc.sort_indices(pairs, [("code", "ascending"), ("value", "ascending")]))


class Median(_Gathering):
    def __init__(self) -> None:
        super().__init__(pa.float64())

    def result(self, outcome: Outcome) -> pa.Array:
        counts = outcome.counts
        values, starts = self._in_order(), np.cumsum(counts) - counts
        low, high = (
            values.take(pa.array(starts + middle, mask=counts == 0))
            for middle in ((counts - 1) // 2, counts // 2)
        )
        # Their sum could overflow.
        return pc.add(pc.divide(low, 2.0), pc.divide(high, 2.0))


class Concatenation(_Gathering):
    def __init__(self, separator: str) -> None:
        super().__init__(pa.large_string())
        self._separator = pa.scalar(separator, pa.large_string())

    def result(self, outcome: Outcome) -> pa.Array:
        counts = outcome.counts
        offsets = np.append(0, np.cumsum(counts))
        lists = pa.LargeListArray.from_arrays(offsets, self._in_order(), mask=pa.array(counts == 0))
        return pc.binary_join(lists, self._separator)
