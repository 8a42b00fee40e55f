"""Loads a CSV file of orders, beside DuckDB's own conversion of it to Parquet."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import OURS, Benchmark, Goal
from workbench.engine.budget import Budget
from workbench.engine.reading.files import read_file
from workbench.engine.reading.options import ReadOptions
from workbench.engine.store import Store

BYTES = 10**9
_ROW_BYTES = 88
_ORDERS = """
    SELECT n AS id, hash(n % 500000) % 100000000000 AS customer,
        TIMESTAMP '2023-01-01' + to_seconds((hash(n, 1) % 31536000)::BIGINT) AS ordered_at,
        DATE '2023-01-01' + (hash(n, 2) % 365)::INTEGER AS due,
        ['completed', 'shipped', 'returned'][1 + (hash(n, 3) % 3)::INTEGER] AS status,
        'Product ' || hash(n, 4) % 4000 || if(n % 50 = 0, ', large', '') AS product,
        nullif(hash(n, 5) % 20, 0) AS quantity,
        ((hash(n, 6) % 50000) * 0.01)::DECIMAL(9, 2) AS amount
    FROM range(?) AS numbers(n)
"""


def _quiet() -> duckdb.DuckDBPyConnection:
    """Its progress bar would go to standard output."""
    return duckdb.connect().execute("SET enable_progress_bar = false")


def prepare(folder: Path, scale: float) -> Path:
    folder.mkdir(exist_ok=True)
    rows = _quiet().sql(_ORDERS, params=[max(int(BYTES * scale / _ROW_BYTES), 1)])
    assert rows is not None
    rows.write_csv(str(path := folder / "orders.csv"))
    return path


def load(path: Path, folder: Path) -> list[str]:
    budget = Budget(scratch=folder / "scratch")
    with read_file(path, path.name, ReadOptions(), "UTC", budget=budget) as reading:
        return [file.path for file in Store(folder).write(reading.fields, reading.tables(), budget=budget)]


def convert(path: Path, folder: Path) -> list[str]:
    _quiet().read_csv(str(path)).write_parquet(out := str(folder / "orders.parquet"))
    return [out]


def measure(megabytes: int) -> None:
    """Prints seconds by name, as JSON."""
    with TemporaryDirectory(prefix="tagloom-bench-") as folder:
        path = prepare(Path(folder, "input"), megabytes * 10**6 / BYTES)
        began, cpu_began = time.perf_counter(), time.process_time()
        load(path, Path(folder))
        print(json.dumps({"Time": time.perf_counter() - began, "CPU": time.process_time() - cpu_began}))


BENCHMARKS = [
    Benchmark(
        "CSV load: 1 GB",
        prepare,
        {OURS: load, "DuckDB": convert},
        [Goal("CSV load of 1 GB", ("DuckDB",), 2)],
    )
]
