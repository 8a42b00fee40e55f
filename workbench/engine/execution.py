"""Executes a plan on an engine. Columns are named by their ids, and have the types of `arrow.py`."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import pyarrow as pa

from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.duck import executor as duckdb_executor
from workbench.engine.engines import Engine
from workbench.engine.failures import OutOfMemory
from workbench.engine.frames import executor as pandas_executor
from workbench.engine.passes import optimise
from workbench.engine.plan import Plan

Tables = Generator[pa.Table, None, None]

_EXECUTORS: dict[Engine, Callable[[Plan, Budget], Tables]] = {
    Engine.PANDAS: pandas_executor.execute,
    Engine.DUCKDB: duckdb_executor.execute,
}


def stream(plan: Plan, engine: Engine = Engine.PANDAS, budget: Budget | None = None) -> Tables:
    """The rows in batches, none of them empty. Closing the generator stops the work."""
    budget = budget or Budget()
    budget.check()
    try:
        with closing(_EXECUTORS[engine](optimise(plan), budget)) as tables:
            for table in tables:
                budget.check()
                if table.num_rows:
                    yield table
    except MemoryError as error:
        raise OutOfMemory from error


def collect(plan: Plan, engine: Engine = Engine.PANDAS, budget: Budget | None = None) -> pa.Table:
    tables = list(stream(plan, engine, budget))
    return pa.concat_tables(tables) if tables else result_schema(plan.columns).empty_table()


def rows(plan: Plan, engine: Engine = Engine.DUCKDB, budget: Budget | None = None) -> list[tuple[Any, ...]]:
    return list(zip(*(column.to_pylist() for column in collect(plan, engine, budget).columns), strict=True))
