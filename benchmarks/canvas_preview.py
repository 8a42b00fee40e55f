"""The first rows of a node that has a filter and formulas above it, from lowering the canvas onwards."""

from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

from benchmarks.canvases import resolved, start_site
from benchmarks.harness import OURS, Benchmark, Goal
from benchmarks.orders import orders
from benchmarks.stored import Stored
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.execution import collect

ROWS = 100
NODES: list[dict[str, Any]] = [
    {"id": "orders", "op": "input", "dataset": "orders"},
    {
        "id": "kept",
        "op": "filter",
        "from": ["orders"],
        "filter": {"field": "status", "op": "ne", "value": "returned"},
    },
    {
        "id": "priced",
        "op": "formula",
        "from": ["kept"],
        "columns": {"revenue": "quantity * cents", "label": "upper(status)"},
    },
    {
        "id": "large",
        "op": "filter",
        "from": ["priced"],
        "filter": {"field": "revenue", "op": "gt", "value": 300_000},
    },
]


def tagloom(stored: Stored, folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    table = resolved(NODES, {"orders": stored})["large"].table
    assert table
    budget = Budget(memory=2**30, scratch=folder)
    pq.write_table(collect(table.relation.limit(ROWS).plan, Engine.DUCKDB, budget), path)
    return [path]


def by_hand_in_duckdb(stored: Stored, folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    query = f"""
        SELECT *, c4 * c5 AS revenue, upper(c3) FROM read_parquet($files)
        WHERE c3 <> 'returned' AND revenue > 300000 LIMIT {ROWS}
    """
    with duckdb.connect() as connection:
        pq.write_table(connection.sql(query, params={"files": stored.paths}).to_arrow_table(), path)
    return [path]


BENCHMARKS = [
    Benchmark(
        "Canvas preview: a row-wise node over 10M orders",
        partial(orders, 10_000_000),
        {OURS: tagloom, "DuckDB": by_hand_in_duckdb},
        [Goal("Preview of a row-wise node (under 0.5 s)", ("DuckDB",), None)],
        warm_up=start_site,
    )
]
