"""Turns each node of a plan into tasks that make its batches, and runs them."""

from collections.abc import Generator
from contextlib import closing
from functools import partial

import pandas as pd
import pyarrow as pa

from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.expressions import And
from workbench.engine.frames.aggregating import aggregate
from workbench.engine.frames.batches import Tasks, array_of, concatenate, in_batches, then
from workbench.engine.frames.evaluation import keep, project
from workbench.engine.frames.joining import join
from workbench.engine.frames.ordering import limit, sort, top
from workbench.engine.frames.scanning import scan
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Aggregate, Filter, Join, Limit, Plan, Project, Scan, Sort


def execute(plan: Plan, budget: Budget) -> Generator[pa.Table, None, None]:
    schema = result_schema(plan.columns)
    with closing(Workers(budget)) as workers:
        for frame in workers.run(_tasks(plan, workers)):
            yield pa.table([array_of(frame, name) for name in schema.names], schema=schema)


def _frame(plan: Plan, workers: Workers) -> pd.DataFrame:
    """All the rows at once."""
    if isinstance(plan, Aggregate):
        return aggregate(plan, _tasks(plan.input, workers), workers)
    return concatenate(workers.run(_tasks(plan, workers)), plan.columns)


def _tasks(plan: Plan, workers: Workers) -> Tasks:
    match plan:
        case Scan():
            return scan(plan, And(()))
        case Filter(input=Scan() as source):
            return scan(source, plan.predicate)
        case Filter():
            return then(_tasks(plan.input, workers), partial(keep, plan.predicate))
        case Project():
            return then(_tasks(plan.input, workers), partial(project, plan))
        case Join():
            return join(plan, _tasks(plan.left, workers), _frame(plan.right, workers), workers)
        case Aggregate():
            return in_batches(_frame(plan, workers))
        case Sort():
            return sort(plan, _frame(plan.input, workers), workers)
        case Limit(input=Sort() as order):
            first = top(order, plan.offset + plan.count, _tasks(order.input, workers), workers)
            return limit(plan, first, workers)
        case Limit():
            return limit(plan, _tasks(plan.input, workers), workers)
