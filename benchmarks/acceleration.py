"""One day's rows of a year of shuffled orders, stored with and without the day as an acceleration field."""

from datetime import timedelta
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.harness import OURS, Benchmark, Goal
from benchmarks.orders import DAYS, FIRST_DAY, orders
from benchmarks.stored import Stored
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.execution import collect
from workbench.engine.expressions import Compare
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, Field

ORDERS = 15_000_000
DAY = FIRST_DAY + timedelta(DAYS // 2)
PLAIN = f"{OURS}, not accelerated"


def prepare(folder: Path, scale: float) -> dict[str, Stored]:
    return {"accelerated": orders(ORDERS, folder, scale, ["day"]), "plain": orders(ORDERS, folder, scale)}


def read_day(engine: Engine, layout: str, layouts: dict[str, Stored], folder: Path) -> list[str]:
    path = str(folder / "result.parquet")
    relation = layouts[layout].relation
    pq.write_table(collect(relation.where(Compare("eq", relation.column("day"), DAY)).plan, engine), path)
    return [path]


def start_engine(engine: Engine, *_: object) -> None:
    """A process's first query loads code, which a server or a worker has already done."""
    collect(Relation.scan([Field("day", DATE)]).plan, engine)


BENCHMARKS = [
    Benchmark(
        f"Acceleration: one day of 15M shuffled orders, on {engine}",
        prepare,
        {
            OURS: partial(read_day, engine, "accelerated"),
            PLAIN: partial(read_day, engine, "plain"),
        },
        [Goal(f"One day of an accelerated table, on {engine}", (PLAIN,), 0.1)],
        warm_up=partial(start_engine, engine),
    )
    for engine in LOCAL_ENGINES
]
