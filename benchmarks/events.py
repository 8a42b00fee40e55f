"""Generated events: 60 days of 500,000, among 2M entities."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.types import DATE, INTEGER, TEXT, Field, Type

DAY_EVENTS = 500_000
ENTITIES = 2_000_000
DAYS = 60
LAST_DAY = date(2024, 3, 10)
DENSE_EVENTS = 20


@dataclass(frozen=True)
class Events:
    id_type: Type = INTEGER
    dense: bool = False
    """Each day a few entities have 20 events each. Otherwise each has about one in four days."""
    times: int = 1
    """The events are so many times as many."""

    def __str__(self) -> str:
        return f"{'dense' if self.dense else 'sparse'}, {self.id_type} IDs"

    @property
    def fields(self) -> tuple[Field, ...]:
        return Field("entity", self.id_type), Field("day", DATE), Field("amount", INTEGER)

    def days(self, scale: float, back: range = range(DAYS)) -> Iterator[pa.Table]:
        """The days that are so far before the last, earliest first. A day has the same rows each time."""
        # The IDs are scattered, so that no contender can use them as positions in an array.
        ids = pa.array(np.random.default_rng(0).choice(10**11, max(int(ENTITIES * scale), 1), replace=False))
        if self.id_type == TEXT:
            ids = pc.binary_join_element_wise("user", ids.cast(pa.string()), "-")
        rows = max(int(DAY_EVENTS * self.times * scale), 1)
        for days in reversed(back):
            random = np.random.default_rng([1, days])
            active = ids.take(random.integers(len(ids), size=rows // DENSE_EVENTS + 1)) if self.dense else ids
            yield pa.table(
                {
                    "entity": active.take(random.integers(len(active), size=rows)),
                    "day": pa.repeat(LAST_DAY - timedelta(days), rows),
                    "amount": random.integers(1, 10_000, size=rows),
                }
            )
