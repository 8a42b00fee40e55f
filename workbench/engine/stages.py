"""Computes a sequence of plans that build on each other, counting and timing each."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from workbench.engine.budget import Budget
from workbench.engine.engines import LOCAL_ENGINES, Engine
from workbench.engine.errors import Stopped, UserError
from workbench.engine.execution import stream
from workbench.engine.expressions import Column
from workbench.engine.fusing import Fusion, fuse, is_free, origin_of, streams, with_group_sizes
from workbench.engine.holding import Results, hold
from workbench.engine.passes.prune_columns import prune_together
from workbench.engine.plan import Held, Plan, Project, Scan
from workbench.engine.trees import chain, only, stored_rows

if TYPE_CHECKING:
    from workbench.engine.spark.executor import RemoteRows

Consumer = Callable[[Iterator[pa.Table]], None]
Report = Callable[[str, int, float], None]

FUSED_FROM_ROWS = 2**17
"""Over fewer rows fusing saves next to nothing, and would cost each stage its own time."""
_MOST_FUSED = 10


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


def run_stages(stages: Sequence[Stage], engine: Engine, budget: Budget, report: Report) -> None:
    """`stages` are in dependency order. As each ends, its name, rows and seconds are reported.

    Stages that are fused end together, and the last of them has the time of their one pass.
    """
    run, at = _Run(stages, engine, budget, report), 0
    while at < len(stages):
        at = run.fused(at) or run.alone(at)


class _Run:
    """`alone` and `fused` run from one position, and give the next."""

    def __init__(self, stages: Sequence[Stage], engine: Engine, budget: Budget, report: Report) -> None:
        self._stages, self._engine, self._budget, self._report = stages, engine, budget, report
        consumed = {stage.plan for stage in stages if stage.consume}
        pruned = prune_together(
            {each.plan: each.plan.columns if each.plan in consumed else () for each in stages}
        )
        self._pruned = [pruned[stage.plan] for stage in stages]
        self._results = Results([each.plan for each in self._pruned], budget)
        self._began = time.perf_counter()

    def alone(self, at: int) -> int:
        self._budget.check()
        with _blaming(self._stages[at]):
            rows = self._finish(at, self._results.reused_in(self._pruned[at].plan))
        self._ended(at, {at: rows})
        return at + 1

    def fused(self, first: int) -> int | None:
        self._budget.check()
        if not (fusion := self._longest_fusion(first)):
            return None
        last = first + len(fusion.origins)
        try:
            counts = {each: self._count(each) for each in set(fusion.origins) - {fusion.stream}}
        except Stopped:
            raise
        except UserError:
            return None
        if fusion.holds_the_larger_side(counts):
            return None
        try:
            with _blaming(self._stages[last]):
                plan, streamed = self._grouped(fusion.plan) if fusion.is_grouped else (fusion.plan, None)
                rows = self._finish(last, plan)
        except StageFailed:
            # It is the last stage's own failure only if the others get by without it.
            for at in range(first, last):
                self.alone(at)
            raise
        counts[fusion.stream] = rows if streamed is None else streamed
        others = {at: counts[origin] for at, origin in enumerate(fusion.origins, first)}
        # DuckDB does not read one side of a join if the other is empty, and so may have missed a failure.
        if not counts[fusion.stream] and fusion.joins:
            for at in range(first, last):
                self.alone(at)
            others = {}
        self._ended(last, others | {last: rows})
        return last + 1

    def _longest_fusion(self, first: int) -> Fusion | None:
        if self._engine not in LOCAL_ENGINES or self._stages[first].consume:
            return None
        own = [each.plan for each in self._pruned[first : first + _MOST_FUSED]]
        [plan] = self._results.reused_in_all(own[:1])
        if is_free(plan) or not streams(plan) or stored_rows(plan) < FUSED_FROM_ROWS:
            return None
        plans = self._results.reused_in_all(own)
        for size in range(len(plans), 1, -1):
            last = first + size - 1
            if all(self._can_wait(at, last, plans[at - first]) for at in range(first, last)) and (
                fusion := fuse(plans[:size], self._engine)
            ):
                return fusion
        return None

    def _can_wait(self, at: int, last: int, plan: Plan) -> bool:
        if self._stages[at].consume:
            return False
        is_stored = is_free(plan) and isinstance(origin_of(plan), Scan)
        return is_stored or (not self._results.is_used_after(self._pruned[at].plan, last) and streams(plan))

    def _count(self, plan: Plan) -> int:
        if (rows := _known_rows(plan)) is not None:
            return rows
        # It only streams, and so is not worth starting a DuckDB for.
        return sum(map(len, stream(only(plan, ()), Engine.PANDAS, self._budget)))

    def _grouped(self, plan: Plan) -> tuple[Plan, int]:
        """The groups, and the number of rows that went into them."""
        sized, size = with_group_sizes(plan)
        groups = _held(sized, self._results.room, self._engine, self._budget)
        return replace(groups, columns=plan.columns), pc.sum(groups.table[size.id], min_count=0).as_py()

    def _finish(self, at: int, plan: Plan) -> int:
        pruned, consume = self._pruned[at], self._stages[at].consume
        plan = only(plan, pruned.used)
        if self._budget.cluster:
            return self._finish_on_cluster(at, self._budget.cluster.rows(plan, self._budget))
        if self._results.is_used_after(pruned.plan, at):
            plan = _computed(plan, self._results.room, self._engine, self._budget)
            self._results.keep(pruned.plan, plan)
        if not consume and (rows := _known_rows(plan)) is not None:
            return rows
        with closing(stream(plan, self._engine, self._budget)) as tables:
            return _counted(tables, consume)

    def _finish_on_cluster(self, at: int, rows: "RemoteRows") -> int:
        if self._results.is_used_after(self._pruned[at].plan, at):
            rows = rows.settled()
            self._results.keep(self._pruned[at].plan, rows.plan)
        if consume := self._stages[at].consume:
            consume(rows)
        return rows.count()

    def _ended(self, last: int, counts: Mapping[int, int]) -> None:
        self._results.release(last)
        seconds = time.perf_counter() - self._began
        for at, rows in counts.items():
            self._report(self._stages[at].name, rows, seconds if at == last else 0.0)
        self._began = time.perf_counter()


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
