"""Puts rows side by side by their IDs without a join, and keeps them for the next question about them."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.execution import stream
from workbench.engine.expressions import Column
from workbench.engine.holding import hold, room_in
from workbench.engine.indexes import Cache
from workbench.engine.plan import DataFile, Feed, Plan

KEPT_BYTES, KEPT_TABLES = 2**28, 8
_BATCH_ROWS = 1 << 18
# The first serves an edit that adds a tag, and the second one that changes a test. They share most bytes.
_sides, _lined = Cache(KEPT_BYTES, KEPT_TABLES), Cache(KEPT_BYTES, KEPT_TABLES)


def lined_up(ranging: Sequence[Plan], others: Sequence[Plan], budget: Budget) -> Feed:
    """A row for each ID of any of `ranging`: the ID, and then every plan's other columns.

    Each plan has distinct IDs, none of them NULL, in its first column.
    """
    sides = (*ranging, *others)
    columns = (Column.new(sides[0].columns[0].type), *(each for side in sides for each in side.columns[1:]))

    def build() -> pa.Table:
        tables = [_read(side, room_in(budget) // len(sides), budget) for side in sides]
        batches = _batches(tables, len(ranging), result_schema(columns), budget)
        return hold(batches, columns, min(KEPT_BYTES, room_in(budget)), budget).table

    table = _lined.get((len(ranging), _meaning(sides, {})), build)

    def rows() -> Tables:
        yield table.rename_columns([column.id for column in columns])

    # DuckDB tests a feed's rows itself, and sooner than pandas does those that are held.
    return Feed(rows, columns, len(table))


def _meaning(part: object, numbers: dict[Column, int]) -> Hashable:
    """Equal only for plans that give the same rows. Files never change, and a reader's limits are steps."""
    match part:
        case Column():
            return numbers.setdefault(part, len(numbers)), part.type
        case DataFile():
            return part.path
        case tuple():
            return tuple(_meaning(each, numbers) for each in part)
        case None | str() | int() | float() | Decimal() | date():
            return type(part).__name__, repr(part)
        case _ if is_dataclass(part) and not isinstance(part, type):
            return type(part).__name__, *(
                _meaning(getattr(part, each.name), numbers) for each in fields(part)
            )
    return object()


def _read(side: Plan, room: int, budget: Budget) -> pa.Table:
    def build() -> pa.Table:
        with closing(stream(side, budget=budget)) as tables:
            return hold(tables, side.columns, room, budget).table

    return _sides.get(_meaning(side, {}), build)


def _batches(tables: list[pa.Table], ranging: int, schema: pa.Schema, budget: Budget) -> Iterator[pa.Table]:
    ids = max(tables[:ranging], key=len).column(0)
    found = []
    for at, table in enumerate(tables):
        budget.check()
        own = table.column(0)
        places = None if own.equals(ids) else _places(own, ids)
        if places is not None and at < ranging and (new := places < 0).any():
            places[new] = np.arange(len(ids), len(ids) + new.sum())
            ids = pa.chunked_array([*ids.chunks, *own.filter(new).chunks])
        found.append(places)
    taken = []
    for table, places in zip(tables, found, strict=True):
        picks = _picks(places, len(table), len(ids))
        # Arrow would put the chunks together again for each batch.
        taken += [(each if picks is None else each.combine_chunks(), picks) for each in table.columns[1:]]
    for start in range(0, len(ids), _BATCH_ROWS):
        columns = (
            column.slice(start, _BATCH_ROWS)
            if picks is None
            else column.take(picks.slice(start, _BATCH_ROWS))
            for column, picks in [(ids, None), *taken]
        )
        yield pa.table(list(columns), schema=schema)


def _places(wanted: pa.ChunkedArray, ids: pa.ChunkedArray) -> np.ndarray:
    """Where each stands among the IDs, or -1. Stored results are in order, which spares the hashing."""
    if len(ids) and pa.types.is_integer(ids.type):
        known, asked = ids.to_numpy(), wanted.to_numpy()
        if (known[:-1] < known[1:]).all() and (asked[:-1] < asked[1:]).all():
            places = np.searchsorted(known, asked)
            return np.where(known.take(places, mode="clip") == asked, places, -1)
    return np.array(pc.index_in(wanted, ids).fill_null(-1), dtype=np.int64)


def _picks(places: np.ndarray | None, rows: int, size: int) -> pa.Array | None:
    """For each ID its row in a table, or NULL. None if the table is lined up as it is."""
    if places is None and rows == size:
        return None
    picks = np.full(size + 1, -1)  # The last takes the rows whose IDs are out of range.
    picks[np.arange(rows) if places is None else places] = np.arange(rows)
    return pa.array(picks[:size], mask=picks[:size] < 0)
