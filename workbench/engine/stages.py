"""Computes a sequence of plans that build on each other, counting and timing each and doing no work twice."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pyarrow as pa

from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import Stopped, UserError
from workbench.engine.execution import stream
from workbench.engine.expressions import Column
from workbench.engine.holding import Results, hold
from workbench.engine.passes.prune_columns import Pruned, prune_together
from workbench.engine.plan import Held, Plan, Project, Scan
from workbench.engine.trees import chain, only, stored_rows

Consumer = Callable[[Iterator[pa.Table]], None]


@dataclass(frozen=True)
class Stage:
    name: str
    plan: Plan
    consume: Consumer | None = None
    """Is given all the plan's columns. Without it, only those that later stages use are computed."""


class StageFailed(UserError):
    def __init__(self, name: str, cause: UserError) -> None:
        super().__init__(str(cause))
        self.name = name


def run_stages(
    stages: Sequence[Stage], engine: Engine, budget: Budget, report: Callable[[str, int, float], None]
) -> None:
    """`stages` are in dependency order. As each ends, its name, rows and seconds are reported."""
    consumed = {stage.plan for stage in stages if stage.consume}
    pruned = prune_together(
        {each.plan: each.plan.columns if each.plan in consumed else () for each in stages}
    )
    results = Results([pruned[stage.plan].plan for stage in stages], budget)
    for at, stage in enumerate(stages):
        budget.check()
        began = time.perf_counter()
        with _blaming(stage):
            rows = _run(stage, pruned[stage.plan], results, at, engine, budget)
        results.release(at)
        report(stage.name, rows, time.perf_counter() - began)


@contextmanager
def materialised(plan: Plan, engine: Engine, budget: Budget) -> Iterator[Plan]:
    """Computes a plan once, and gives one that reads the result: the same columns, in the same order."""
    yield _computed(plan, Results([], budget).room, engine, budget)


@contextmanager
def _blaming(stage: Stage) -> Iterator[None]:
    try:
        yield
    except Stopped:
        raise
    except UserError as error:
        raise StageFailed(stage.name, error) from error


def _run(stage: Stage, pruned: Pruned, results: Results, at: int, engine: Engine, budget: Budget) -> int:
    plan = only(results.reused_in(pruned.plan), pruned.used)
    if results.is_used_after(pruned.plan, at):
        plan = _computed(plan, results.room, engine, budget)
        results.keep(pruned.plan, plan)
    if not stage.consume and (rows := _known_rows(plan)) is not None:
        return rows
    with closing(stream(plan, engine, budget)) as tables:
        return _counted(tables, stage.consume)


def _known_rows(plan: Plan) -> int | None:
    _, source = chain(plan, Project)
    return stored_rows(source) if isinstance(source, Scan | Held) else None


def _counted(tables: Iterator[pa.Table], consume: Consumer | None) -> int:
    sizes = []

    def measured(table: pa.Table) -> pa.Table:
        sizes.append(len(table))
        return table

    if consume:
        consume(map(measured, tables))
    # A consumer need not read to the end.
    return sum(sizes) + sum(map(len, tables))


def _computed(plan: Plan, room: int, engine: Engine, budget: Budget) -> Plan:
    """Columns that only pass through from stored rows are not copied."""
    source, origins = _origins(plan)
    fresh = [column for column in plan.columns if column not in origins]
    if isinstance(source, Scan) and not fresh:
        names = dict(source.reads)
        return Scan(source.files, tuple((column, names[origins[column]]) for column in plan.columns))
    if not isinstance(source, Held):
        return _held(plan, room, engine, budget)
    arrays = {column.id: source.table[origin.id] for column, origin in origins.items()}
    resident = min(source.resident, sum(array.nbytes for array in arrays.values()))
    if fresh:
        added = _held(only(plan, fresh), room, engine, budget)
        arrays |= {column.id: added.table[column.id] for column in fresh}
        resident += added.resident
    return Held(pa.table(arrays), plan.columns, resident)


def _origins(plan: Plan) -> tuple[Plan, dict[Column, Column]]:
    """What a plan's last projections stand on, and the column there of each that they only rename."""
    projections, source = chain(plan, Project)
    origins = {column: column for column in source.columns}
    for projection in reversed(projections):
        origins = {
            column: origins[term]
            for column, term in projection.outputs
            if isinstance(term, Column) and term in origins
        }
    return source, origins


def _held(plan: Plan, room: int, engine: Engine, budget: Budget) -> Held:
    with closing(stream(plan, engine, budget)) as tables:
        return hold(tables, plan.columns, room, budget)
