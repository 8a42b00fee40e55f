"""Finding rows by ID in microseconds: sorted IDs, and columns that are mapped from disk."""

import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakSet

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import arrow_type
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.execution import stream
from workbench.engine.expressions import Column
from workbench.engine.holding import hold
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, TEXT, Type

T = TypeVar("T")
RESIDENT_BYTES = 2**20


def column_of(rows: Relation, name: str, budget: Budget) -> pa.ChunkedArray:
    """In the stored order."""
    plan = rows.select({name: name}).plan
    with closing(stream(plan, Engine.PANDAS, budget)) as tables:
        return hold(tables, plan.columns, RESIDENT_BYTES, budget).table.column(0)


def _mapped(values: pa.ChunkedArray, type: Type, budget: Budget) -> pa.ChunkedArray:
    column = Column.new(type)
    table = pa.table({column.id: values.cast(arrow_type(type))})
    return hold(iter([table]), [column], RESIDENT_BYTES, budget).table.column(0)


@dataclass(frozen=True)
class Ids:
    type: Type
    sorted: pa.ChunkedArray
    places: pa.ChunkedArray | None = None
    """Where each stands in the stored order, unless that is the same."""

    @classmethod
    def of(cls, stored: pa.ChunkedArray, budget: Budget) -> "Ids":
        type = INTEGER if pa.types.is_integer(stored.type) else TEXT
        if len(stored) < 2 or pc.all(pc.less_equal(stored[:-1], stored[1:])).as_py():
            return cls(type, stored)
        order = pa.chunked_array([pc.sort_indices(stored)])
        return cls(type, _mapped(stored.take(order), type, budget), _mapped(order, INTEGER, budget))

    @property
    def nbytes(self) -> int:
        return self.sorted.nbytes * (2 if self.places else 1)

    def after(self, id: Any) -> int:
        """How many of the sorted IDs are not greater."""
        return bisect_right(self.sorted, id, key=_plain)

    def find(self, id: Any) -> Sequence[int]:
        """The places of its rows in the stored order."""
        first = end = bisect_left(self.sorted, id, key=_plain)
        while end < len(self.sorted) and _plain(self.sorted[end]) == id:
            end += 1
        return range(first, end) if self.places is None else self.places[first:end].to_pylist()


def _plain(scalar: pa.Scalar) -> Any:
    return scalar.as_py()


def differing(now: Ids, earlier: Sequence[Ids], budget: Budget) -> Ids:
    """Those that are in one of `now` and any of `earlier`, and not in the other."""
    type = arrow_type(now.type if all(each.type == now.type for each in earlier) else TEXT)
    new, chunks = now.sorted.cast(type), []
    for old in (each.sorted.cast(type) for each in earlier):
        for one, other in ((new, old), (old, new)):
            chunks += one.filter(pc.invert(pc.is_in(one, other))).chunks
    return Ids.of(pa.chunked_array([pa.chunked_array(chunks, type).unique()]), budget)


class Cache:
    """Keeps what was used last, up to `room` bytes. Threads that want the same thing build it once."""

    _all: "WeakSet[Cache]" = WeakSet()

    def __init__(self, room: int, most: int) -> None:
        self._all.add(self)
        self._room, self._most, self._size = room, most, 0
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()
        self._building = [threading.Lock() for _ in range(64)]

    def get(self, key: Hashable, build: Callable[[], T]) -> T:
        """`build` must not use the cache."""
        if (found := self._find(key)) is None:
            with self._building[hash(key) % len(self._building)]:
                if (found := self._find(key)) is None:
                    self._keep(key, found := build())
        return found

    @classmethod
    def clear_all(cls) -> None:
        for cache in list(cls._all):
            with cache._lock:
                cache._kept.clear()
                cache._size = 0

    def _find(self, key: Hashable) -> Any:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def _keep(self, key: Hashable, built: Any) -> None:
        with self._lock:
            self._kept[key] = built
            self._size += built.nbytes
            while len(self._kept) > 1 and (self._size > self._room or len(self._kept) > self._most):
                self._size -= self._kept.popitem(last=False)[1].nbytes
