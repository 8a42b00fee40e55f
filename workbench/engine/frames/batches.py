"""A batch of rows is an Arrow-backed DataFrame, so Arrow's kernels work on it without a copy.

They are used wherever pandas' own would treat NULL or overflow in another way than SQL.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.engine.arrow import arrow_type
from workbench.engine.expressions import Column

BATCH_ROWS = 1 << 18
_FIRST_ROWS = 1 << 11

Task = Callable[[], pd.DataFrame]
"""Makes one batch, on whichever thread calls it."""
Tasks = Iterator[Task]


def frame_of(arrays: Mapping[str, pa.Array | pa.ChunkedArray], rows: int) -> pd.DataFrame:
    series = {name: pd.arrays.ArrowExtensionArray(array) for name, array in arrays.items()}
    return pd.DataFrame(series, index=pd.RangeIndex(rows), copy=False)


def array_of(frame: pd.DataFrame, name: str) -> pa.Array:
    return whole(frame[name].array.__arrow_array__())


def whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(array, pa.Array):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def arrays_of(frame: pd.DataFrame) -> dict[str, pa.Array]:
    return {name: array_of(frame, name) for name in frame.columns}


def concatenate(frames: Iterable[pd.DataFrame], columns: Sequence[Column]) -> pd.DataFrame:
    parts = list(frames)
    arrays = {
        column.id: whole(
            pa.chunked_array([array_of(part, column.id) for part in parts], arrow_type(column.type))
        )
        for column in columns
    }
    return frame_of(arrays, sum(map(len, parts)))


def ready(frame: pd.DataFrame) -> Task:
    return lambda: frame


def spans(rows: int) -> Iterator[slice]:
    return (slice(start, min(start + BATCH_ROWS, rows)) for start in range(0, rows, BATCH_ROWS))


def in_batches(frame: pd.DataFrame) -> Tasks:
    return (ready(frame.iloc[span]) for span in spans(len(frame)))


def take(frame: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
    arrays = {name: pc.take(array, rows, boundscheck=False) for name, array in arrays_of(frame).items()}
    return frame_of(arrays, len(rows))


def rows_where(mask: pa.Array) -> NDArray[np.intp]:
    """NumPy finds them without a branch for each row, which Arrow's filter has."""
    return np.flatnonzero(mask.fill_null(False).to_numpy(zero_copy_only=False))


def from_tables(tables: Iterable[pa.Table], columns: Sequence[Column]) -> Tasks:
    for table in tables:
        for batch in table.to_batches(BATCH_ROWS):
            yield ready(frame_of({column.id: batch[column.id] for column in columns}, len(batch)))


def growing(frames: Iterable[pd.DataFrame]) -> Tasks:
    """Small batches first, for a reader that may want only a few rows."""
    size = _FIRST_ROWS
    for frame in frames:
        while len(frame) > size:
            yield ready(frame.iloc[:size])
            frame, size = frame.iloc[size:], 4 * size
        yield ready(frame)
