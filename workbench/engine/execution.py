"""Executes a plan on an engine. Columns are named by their ids, and have the types of `arrow.py`."""

from contextlib import closing
from typing import Any

import pyarrow as pa

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.cutting import cuts
from workbench.engine.engines import Engine
from workbench.engine.failures import OutOfMemory
from workbench.engine.holding import Results, hold, room_in
from workbench.engine.passes import optimise
from workbench.engine.passes.prune_columns import prune_together
from workbench.engine.plan import Plan
from workbench.engine.routing import execute, is_slight
from workbench.engine.trees import only
from workbench.engine.withholding import refuse_withheld


def stream(plan: Plan, engine: Engine = Engine.PANDAS, budget: Budget | None = None) -> Tables:
    """The rows in batches, none of them empty. Closing the generator stops the work."""
    if budget and budget.cluster:
        return budget.cluster.rows(plan, budget)
    assert engine is not Engine.SPARK
    return _streamed(plan, engine, budget or Budget())


def _streamed(plan: Plan, engine: Engine, budget: Budget) -> Tables:
    try:
        yield from _piece(_last_piece(plan, engine, budget), engine, budget)
    except MemoryError as error:
        raise OutOfMemory from error


def engine_for(plan: Plan, engine: Engine, budget: Budget) -> Engine:
    """The one that a run's memory allows for a plan."""
    return budget.meter.engine_for(optimise(plan), engine) if budget.meter else engine


def _last_piece(plan: Plan, engine: Engine, budget: Budget) -> Plan:
    """What is left of a plan once the nodes at which it is cut have been computed."""
    if not (nodes := cuts(plan)):
        return plan
    pruned = prune_together({plan: plan.columns})
    results = Results([pruned[node].plan for node in (*nodes, plan)], budget)
    for at, cut in enumerate(pruned[node] for node in nodes):
        piece = only(results.reused_in(cut.plan), cut.used)
        with closing(_piece(piece, engine, budget)) as tables:
            results.keep(cut.plan, hold(tables, piece.columns, results.room, budget))
        results.release(at)
    return results.reused_in(pruned[plan].plan)


def _piece(plan: Plan, engine: Engine, budget: Budget) -> Tables:
    budget.check()
    refuse_withheld(plan := optimise(plan))
    if budget.meter:
        engine = budget.meter.engine_for(plan, engine)
    with closing(execute(plan, engine, budget)) as tables:
        for table in tables:
            budget.check()
            if table.num_rows:
                yield table


def collect(plan: Plan, engine: Engine = Engine.PANDAS, budget: Budget | None = None) -> pa.Table:
    """In a run, a result that is too large for memory is mapped from disk."""
    if budget and budget.meter:
        with closing(stream(plan, engine, budget)) as batches:
            return hold(batches, plan.columns, room_in(budget), budget).table
    tables = list(stream(plan, engine, budget))
    return pa.concat_tables(tables) if tables else result_schema(plan.columns).empty_table()


def rows(plan: Plan, engine: Engine | None = None, budget: Budget | None = None) -> list[tuple[Any, ...]]:
    """With no engine, on whichever answers sooner."""
    table = collect(plan, engine or (Engine.PANDAS if is_slight(plan) else Engine.DUCKDB), budget)
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))
