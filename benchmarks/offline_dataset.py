"""An offline dataset's first run: count, sum and max over four windows, written as Parquet in ID order."""

from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.events import LAST_DAY, generate
from benchmarks.harness import Benchmark
from benchmarks.stored import Stored
from tags.offline.computation import compute
from tags.offline.logic import Logic
from workbench.engine.engines import Engine
from workbench.engine.macros import Macros
from workbench.engine.store import Store
from workbench.engine.types import INTEGER, TEXT

WINDOWS = (1, 7, 15, 30)
FUNCTIONS = ("count", "sum", "max")
LOGIC = Logic.parse(
    {
        "source": "events",
        "date": {"field": "day"},
        "entity": {"type": "user", "field": "entity"},
        "metrics": [
            {"name": f"{function}_{days}", "function": function, "field": "amount", "window": days}
            for days in WINDOWS
            for function in FUNCTIONS
        ],
    }
)


def tagloom(engine: Engine, events: Stored, folder: Path) -> list[str]:
    computed = compute(LOGIC, events.relation, Macros(LAST_DAY), engine)
    return [file.path for file in Store(folder).write(computed.fields, [computed.table])]


def by_hand_in_duckdb(events: Stored, folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    # CASE is faster than FILTER here.
    metrics = ", ".join(
        f"{function}(CASE WHEN c1 >= DATE '{_first_day(days)}' THEN c2 END)::BIGINT AS {function}_{days}"
        if days < max(WINDOWS)
        else f"{function}(c2)::BIGINT AS {function}_{days}"
        for days in WINDOWS
        for function in FUNCTIONS
    )
    query = f"""
        SELECT c0, {metrics} FROM read_parquet($files)
        WHERE c1 BETWEEN DATE '{_first_day(max(WINDOWS))}' AND DATE '{LAST_DAY}'
        GROUP BY c0 ORDER BY c0
    """
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(f"COPY ({query}) TO $path (FORMAT parquet)", {"files": events.paths, "path": path})
    return [path]


def by_hand_in_pandas(events: Stored, folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    recent = [("c1", ">=", _first_day(max(WINDOWS))), ("c1", "<=", LAST_DAY)]
    frame = pd.read_parquet(events.paths, filters=recent, dtype_backend="pyarrow")
    windows = [
        frame[frame.c1 >= _first_day(days)].groupby("c0").c2.agg(list(FUNCTIONS)).add_suffix(f"_{days}")
        for days in WINDOWS
    ]
    result = pd.concat(windows, axis=1).fillna({f"count_{days}": 0 for days in WINDOWS})
    result.sort_index().reset_index().to_parquet(path)
    return [path]


def _first_day(days: int) -> date:
    return LAST_DAY - timedelta(days - 1)


BENCHMARKS = [
    Benchmark(
        f"Offline dataset: 30M events, 2M {id_type} IDs, 12 metrics",
        partial(generate, id_type),
        {
            "Tagloom on pandas": partial(tagloom, Engine.PANDAS),
            "Tagloom on DuckDB": partial(tagloom, Engine.DUCKDB),
            "Hand-written DuckDB": by_hand_in_duckdb,
            "Obvious pandas": by_hand_in_pandas,
        },
        baseline="Hand-written DuckDB",
        target="Tagloom on pandas within 1.25× and 2 GiB",
    )
    for id_type in (INTEGER, TEXT)
]
