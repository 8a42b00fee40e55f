"""Turns each node of a plan into tasks that make its batches, and runs them."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from functools import partial

import pandas as pd
import pyarrow as pa

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.expressions import And, Column
from workbench.engine.frames.aggregating import aggregate
from workbench.engine.frames.batches import (
    Task,
    Tasks,
    array_of,
    arrays_of,
    concatenate,
    frame_of,
    from_tables,
    growing,
    in_batches,
)
from workbench.engine.frames.coding import with_coded_keys
from workbench.engine.frames.evaluation import keep, project
from workbench.engine.frames.joining import join
from workbench.engine.frames.ordering import limit, sort, top
from workbench.engine.frames.scanning import scan
from workbench.engine.frames.workers import Workers
from workbench.engine.plan import Aggregate, Feed, Filter, Held, Join, Limit, Plan, Project, Scan, Sort, Union
from workbench.engine.trees import columns_in, has_formula, row_wise_chain

_Step = Callable[[pd.DataFrame], pd.DataFrame]


def execute(plan: Plan, budget: Budget) -> Tables:
    schema = result_schema(plan.columns)
    with closing(Workers(budget)) as workers:
        for frame in workers.run(_tasks(plan, workers)):
            yield pa.table([array_of(frame, name) for name in schema.names], schema=schema)


def _frame(plan: Plan, workers: Workers) -> pd.DataFrame:
    """All the rows at once."""
    if isinstance(plan, Aggregate):
        return _groups(plan, workers)
    return concatenate(workers.run(_tasks(plan, workers)), plan.columns)


def _groups(plan: Aggregate, workers: Workers) -> pd.DataFrame:
    coded, words = with_coded_keys(plan, lambda side: pa.table(arrays_of(_frame(side, workers))))
    groups = aggregate(coded, _tasks(coded.input, workers), workers)
    if not words:
        return groups
    arrays = arrays_of(groups)
    arrays |= {key.id: texts.take(arrays.pop(code.id)) for key, (code, texts) in words.items()}
    return frame_of(arrays, len(groups))


def _tasks(plan: Plan, workers: Workers) -> Tasks:
    match plan:
        case Scan():
            return scan(plan, And(()), plan.columns, workers.calculator)
        case Held():
            return from_tables([plan.table], plan.columns)
        case Feed():
            return from_tables(workers.adopt(plan.open()), plan.columns)
        case Filter() | Project():
            return _row_wise(plan, workers)
        case Union():
            branches = (
                Project(each, tuple(zip(plan.columns, each.columns, strict=True))) for each in plan.inputs
            )
            return (task for branch in branches for task in _tasks(branch, workers))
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
            return limit(plan, _row_wise(plan.input, workers, may_stop_early=True), workers)
    raise TypeError(f"{type(plan).__name__} is not executed on pandas.")


def _row_wise(plan: Plan, workers: Workers, may_stop_early: bool = False) -> Tasks:
    nodes, source = row_wise_chain(plan)
    wanted: Collection[Column] = plan.columns
    steps: list[_Step] = []
    for node in nodes:
        if isinstance(node, Project):
            steps.append(partial(project, node, workers.calculator))
            wanted = columns_in(*(term for _, term in node.outputs))
        elif isinstance(node.input, Scan) and not has_formula(node.predicate):
            tasks = scan(node.input, node.predicate, wanted, workers.calculator)
            break
        else:
            steps.append(partial(keep, node.predicate, wanted, workers.calculator))
            wanted = {*wanted, *columns_in(node.predicate)}
    else:
        tasks = _tasks(source, workers)
    if may_stop_early:
        tasks = growing(workers.run(tasks))
    return (partial(_through, steps[::-1], task) for task in tasks)


def _through(steps: Sequence[_Step], task: Task) -> pd.DataFrame:
    frame = task()
    for step in steps:
        frame = step(frame)
    return frame
