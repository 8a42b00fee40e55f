"""Executes a plan on the budget's cluster."""

from collections.abc import Generator, Sequence
from typing import Any

import pyarrow as pa
from sqlglot import exp

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.cutting import cuts
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Expression
from workbench.engine.passes import optimise
from workbench.engine.passes.prune_columns import prune_together
from workbench.engine.plan import (
    Aggregate,
    DataFile,
    Function,
    Limit,
    Measure,
    Plan,
    Project,
    Scan,
    Sql,
    stored_name,
)
from workbench.engine.spark.footers import described
from workbench.engine.spark.query import Query, has_all_rows
from workbench.engine.store import FILE_ROWS
from workbench.engine.trees import bottom_up, chain, formulas_of, grafted, only, row_wise_chain, stored_rows
from workbench.engine.withholding import refuse_withheld

_MOST_REDONE = 20


class RemoteRows(Generator[pa.Table, None, None]):
    """A stream yet to be computed. Whoever would store it has the cluster do so, and never reads it."""

    def __init__(self, plan: Plan, budget: Budget) -> None:
        assert budget.cluster
        self.plan, self.budget, self._cluster = plan, budget, budget.cluster
        self._tables = self._fetched()
        self.counted: int | None = None

    def send(self, value: None) -> pa.Table:
        return next(self._tables)

    def throw(self, *error: Any) -> pa.Table:
        return self._tables.throw(*error)

    def _fetched(self) -> Tables:
        schema = result_schema(self.plan.columns)
        table = self._cluster.fetch(self._query(schema.names).tree)
        self.counted = len(table)
        if len(table):
            yield table.cast(schema)

    def written(self, partition_by: Sequence[int] = ()) -> list[DataFile]:
        """Files that last as long as the session, stably sorted by the columns at those places."""
        names = [stored_name(at) for at in range(len(self.plan.columns))]
        first = [self.plan.columns[at] for at in partition_by]
        paths = None if first else self._cluster.linked(self._whole_files(names), len(names))
        paths = paths or self._cluster.write(self._query(names, first).tree, FILE_ROWS)
        files = [file for file in map(described, paths) if file.rows]
        self.counted = sum(file.rows for file in files)
        return files

    def _whole_files(self, names: list[str]) -> Sequence[DataFile]:
        """Those that hold these rows under these names, if the plan only renames what it scans."""
        projections, source = chain(self.plan, Project)
        if not isinstance(source, Scan):
            return ()
        stored: dict[Expression, str | None] = dict(source.reads)
        for projection in reversed(projections):
            stored = {
                new: stored.get(old) if isinstance(old, Column) else None for new, old in projection.outputs
            }
        return source.files if [stored[column] for column in self.plan.columns] == names else ()

    def kept(self) -> Scan:
        """Computes the rows once, and gives a plan that reads them."""
        reads = tuple((column, stored_name(at)) for at, column in enumerate(self.plan.columns))
        return Scan(tuple(self.written()), reads)

    def settled(self) -> "RemoteRows":
        """The same rows, to build on. Only plain steps over stored rows are left to be redone."""
        steps, source = row_wise_chain(self.plan)
        is_plain = len(steps) <= _MOST_REDONE and not any(map(formulas_of, steps))
        return self if is_plain and isinstance(source, Scan) else RemoteRows(self.kept(), self.budget)

    def count(self) -> int:
        _, source = chain(self.plan, Project)
        if self.counted is not None:
            return self.counted
        if isinstance(source, Scan):
            return stored_rows(source)
        return rows(Aggregate(self.plan, (), (Measure.of(Function.COUNT, None),)), budget=self.budget)[0][0]

    def first(self) -> list[tuple[Any, ...]]:
        """The first row, if there is one."""
        return rows(Limit(self.plan, 1), budget=self.budget)

    def _query(self, names: Sequence[str], first: Sequence[Column] = ()) -> Query:
        refuse_withheld(plan := optimise(self._last_piece()))
        return Query(self._unfenced(plan), self._cluster.view, names, first)

    def _unfenced(self, plan: Plan) -> Plan:
        """Spark allows no fence in a subquery of an aggregate, a key or a join. Stored rows need none."""
        nesting = (node for node in bottom_up(plan) if isinstance(node, Sql) and _has_subquery(node))
        fenced = {input for node in nesting for input in node.inputs if not has_all_rows(input)}
        return (
            grafted(plan, {input: RemoteRows(input, self.budget).kept() for input in fenced})
            if fenced
            else plan
        )

    def _last_piece(self) -> Plan:
        """Spark would compute a node anew for each use, and plans slowly where a query is deep."""
        if not (nodes := cuts(self.plan)):
            return self.plan
        pruned = prune_together({self.plan: self.plan.columns})
        kept: dict[Plan, Plan] = {}
        for cut in (pruned[node] for node in nodes):
            kept[cut.plan] = RemoteRows(only(grafted(cut.plan, kept), cut.used), self.budget).kept()
        return grafted(pruned[self.plan].plan, kept)


def _has_subquery(query: Sql) -> bool:
    """In an expression, and not as a table."""
    return any(
        not (each.arg_key == "this" and isinstance(each.parent, exp.From | exp.Join))
        for each in query.tree.find_all(exp.Subquery, exp.Exists)
    )
