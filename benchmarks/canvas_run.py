"""A canvas's run: revenue by city, from a filter, a formula, a join and a group."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import pandas as pd
import pyarrow as pa

from benchmarks.canvases import resolved, start_site
from benchmarks.harness import Benchmark, Goal
from benchmarks.orders import customers, orders
from benchmarks.stored import Stored
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.store import Store

if TYPE_CHECKING:
    from etl.canvas.resolution import Resolved

Datasets = Mapping[str, Stored]

NODES: list[dict[str, Any]] = [
    {"id": "orders", "op": "input", "dataset": "orders"},
    {"id": "customers", "op": "input", "dataset": "customers"},
    {
        "id": "kept",
        "op": "filter",
        "from": ["orders"],
        "filter": {"field": "status", "op": "ne", "value": "returned"},
    },
    {"id": "priced", "op": "formula", "from": ["kept"], "columns": {"revenue": "quantity * cents"}},
    {"id": "joined", "op": "join", "from": ["priced", "customers"], "keys": [["customer", "customer"]]},
    {
        "id": "cities",
        "op": "group",
        "from": ["joined"],
        "by": ["city"],
        "metrics": [
            {"name": "orders", "function": "count"},
            {"name": "revenue", "function": "sum", "field": "revenue"},
        ],
    },
    {"id": "result", "op": "output", "from": ["cities"], "dataset": "result"},
]


def prepare(folder: Path, scale: float) -> Datasets:
    return {"orders": orders(15_000_000, folder, scale), "customers": customers(folder, scale)}


def tagloom(engine: Engine, datasets: Datasets, folder: Path) -> list[str]:
    from etl.canvas.running import run_canvas

    paths: list[str] = []

    def write(output: "Resolved", tables: Iterator[pa.Table]) -> None:
        assert output.table
        paths.extend(file.path for file in Store(folder).write(output.table.relation.fields, tables))

    run_canvas(resolved(NODES, datasets), write, engine, Budget(scratch=folder), _ignore, _ignore)
    return paths


def _ignore(*_: object) -> None:
    pass


def by_hand_in_pandas(datasets: Datasets, folder: Path) -> list[str]:
    """It filters while it reads, reads only what it needs, and groups by a category."""
    path = str(folder / "result.parquet")
    kept = pd.read_parquet(
        datasets["orders"].paths, columns=["c1", "c4", "c5"], filters=[("c3", "!=", "returned")]
    )
    cities = pd.read_parquet(datasets["customers"].paths, columns=["c0", "c1"]).set_axis(
        ["customer", "city"], axis=1
    )
    priced = pd.DataFrame({"customer": kept.c1, "revenue": kept.c4 * kept.c5}, copy=False)
    joined = priced.merge(cities.astype({"city": "category"}), on="customer")
    joined.groupby("city").revenue.agg(["size", "sum"]).reset_index().to_parquet(path)
    return [path]


def by_hand_in_duckdb(datasets: Datasets, folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    query = """
        SELECT c.c1, count(*) AS orders, sum(o.c4 * o.c5)::BIGINT AS revenue
        FROM read_parquet($orders) AS o JOIN read_parquet($customers) AS c ON o.c1 = c.c0
        WHERE o.c3 <> 'returned' GROUP BY c.c1 ORDER BY c.c1
    """
    files = {code: dataset.paths for code, dataset in datasets.items()}
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"COPY ({query}) TO $path (FORMAT parquet)", {**files, "path": path})
    return [path]


BENCHMARKS = [
    Benchmark(
        "Canvas run: filter, formula, join and group over 15M orders",
        prepare,
        {
            "Tagloom on pandas": partial(tagloom, Engine.PANDAS),
            "Tagloom on DuckDB": partial(tagloom, Engine.DUCKDB),
            "pandas": by_hand_in_pandas,
            "DuckDB": by_hand_in_duckdb,
        },
        [
            Goal("Canvas over 15M rows, on pandas", ("pandas",), 0.7, "Tagloom on pandas"),
            Goal("The same on DuckDB", ("DuckDB",), 1.15, "Tagloom on DuckDB"),
        ],
        warm_up=start_site,
        rounds=3,
    )
]
