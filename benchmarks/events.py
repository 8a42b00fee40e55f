"""Generated events, stored as a dataset partitioned by day would be."""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.stored import Stored
from workbench.engine.store import Store
from workbench.engine.types import DATE, INTEGER, TEXT, Field, Type

EVENTS = 30_000_000
ENTITIES = 2_000_000
DAYS = 60
LAST_DAY = date(2024, 3, 10)


def generate(id_type: Type, folder: Path, scale: float) -> Stored:
    fields = (Field("entity", id_type), Field("day", DATE), Field("amount", INTEGER))
    return Stored(fields, Store(folder).write(fields, _days(id_type, scale), partition_by=["day"]))


def _days(id_type: Type, scale: float) -> Iterator[pa.Table]:
    random = np.random.default_rng(0)
    # The IDs are scattered, so that no contender can use them as positions in an array.
    ids = pa.array(random.choice(10**11, max(int(ENTITIES * scale), 1), replace=False))
    if id_type == TEXT:
        ids = pc.binary_join_element_wise("user", ids.cast(pa.string()), "-")
    rows = max(int(EVENTS * scale) // DAYS, 1)
    for back in reversed(range(DAYS)):
        yield pa.table(
            {
                "entity": ids.take(random.integers(len(ids), size=rows)),
                "day": pa.repeat(LAST_DAY - timedelta(back), rows),
                "amount": random.integers(1, 10_000, size=rows),
            }
        )
