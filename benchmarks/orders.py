"""A year of generated orders in no order, and their customers."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchmarks.stored import Stored
from workbench.engine.store import Store
from workbench.engine.types import DATE, INTEGER, TEXT, Field

FIRST_DAY = date(2023, 1, 1)
DAYS = 365
CUSTOMERS = 500_000
_BATCH_ROWS = 2**20
_STATUSES = pa.array(["completed", "completed", "completed", "shipped", "returned"])
_ORDER_FIELDS = (
    Field("id", INTEGER),
    Field("customer", INTEGER),
    Field("day", DATE),
    Field("status", TEXT),
    Field("quantity", INTEGER),
    Field("cents", INTEGER),
)
_CUSTOMER_FIELDS = (Field("customer", INTEGER), Field("city", TEXT))


def orders(rows: int, folder: Path, scale: float, partition_by: Sequence[str] = ()) -> Stored:
    tables = _orders(max(int(rows * scale), 1), _customer_ids(scale))
    return Stored(_ORDER_FIELDS, Store(folder).write(_ORDER_FIELDS, tables, partition_by))


def customers(folder: Path, scale: float) -> Stored:
    ids = _customer_ids(scale)
    cities = pa.array([f"City {number}" for number in range(300)])
    table = pa.table({"customer": ids, "city": cities.take(ids % len(cities))})
    return Stored(_CUSTOMER_FIELDS, Store(folder).write(_CUSTOMER_FIELDS, [table]))


def _customer_ids(scale: float) -> NDArray[np.int64]:
    """They are scattered, so that no contender can use them as positions in an array."""
    return np.random.default_rng(0).choice(10**11, max(int(CUSTOMERS * scale), 1), replace=False)


def _orders(count: int, customer_ids: NDArray[np.int64]) -> Iterator[pa.Table]:
    random = np.random.default_rng(1)
    for start in range(0, count, _BATCH_ROWS):
        rows = min(_BATCH_ROWS, count - start)
        yield pa.table(
            {
                "id": np.arange(start, start + rows),
                "customer": random.choice(customer_ids, rows),
                "day": np.datetime64(FIRST_DAY) + random.integers(DAYS, size=rows),
                "status": _STATUSES.take(random.integers(len(_STATUSES), size=rows)),
                "quantity": random.integers(1, 10, size=rows),
                "cents": random.integers(100, 50_000, size=rows),
            }
        )
