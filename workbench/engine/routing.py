"""Shares one piece of a plan out among the executors, which feed each other Arrow batches.

On either engine, formulas are evaluated a batch at a time between pandas' row-wise steps. So no optimiser
shows them a row that was filtered out, and no text that a user wrote meets a connection that has files.
The one exception is the arithmetic that `passes/inline_formulas.py` has made its own.
"""

from collections.abc import Callable
from functools import partial

from workbench.engine.arrow import Tables
from workbench.engine.budget import Budget
from workbench.engine.duck.executor import execute as on_duckdb
from workbench.engine.duck.user_query import execute as on_its_own
from workbench.engine.engines import Engine
from workbench.engine.frames.executor import execute as on_pandas
from workbench.engine.plan import (
    Aggregate,
    Feed,
    Filter,
    Held,
    Limit,
    Plan,
    Project,
    Scan,
    Sort,
    Sql,
    Union,
    Window,
)
from workbench.engine.trees import (
    bottom_up,
    files_of,
    formulas_of,
    grafted,
    only,
    row_wise_chain,
    stored_rows,
)

Executor = Callable[[Plan, Budget], Tables]

# DuckDB's planning time grows faster than the number of steps.
_LONGEST_SQL_CHAIN = 8
_SLIGHT_ROWS, _SLIGHT_BYTES = 2**15, 2**20
SHORT_READ_ROWS = 2**19
"""Arrow has read and filtered that many by the time that a DuckDB has started."""


def execute(plan: Plan, engine: Engine, budget: Budget) -> Tables:
    executor = on_pandas if _is_short_read(plan) else _executor(plan, engine)

    def is_foreign(node: Plan) -> bool:
        if node is plan or (executor is on_pandas and _streams(node)):
            return False
        return executor is on_its_own or _executor(node, engine) is not executor

    foreign = filter(is_foreign, bottom_up(plan, stop=is_foreign))
    return executor(grafted(plan, {node: _feed(node, engine, budget) for node in foreign}), budget)


def _is_short_read(plan: Plan) -> bool:
    _, source = row_wise_chain(plan)
    return isinstance(source, Scan) and stored_rows(source) < SHORT_READ_ROWS


def is_slight(plan: Plan) -> bool:
    """Whether it reads little, and can make no more of it: starting a DuckDB would be most of the work."""
    nodes = bottom_up(plan)
    return (
        all(isinstance(node, Scan | Filter | Project | Aggregate | Sort | Limit) for node in nodes)
        and not any(map(formulas_of, nodes))
        and stored_rows(plan) < _SLIGHT_ROWS
        and sum(file.size for file in files_of(plan)) < _SLIGHT_BYTES
    )


def _feed(plan: Plan, engine: Engine, budget: Budget) -> Feed:
    plan = only(plan, plan.columns)
    return Feed(partial(execute, plan, engine, budget), plan.columns, stored_rows(plan))


def _streams(plan: Plan) -> bool:
    return isinstance(plan, Scan | Filter | Project) or (
        isinstance(plan, Limit) and not isinstance(plan.input, Sort)
    )


def _executor(plan: Plan, engine: Engine) -> Executor:
    match plan:
        case Sql():
            return on_its_own
        case Window():
            return on_duckdb
        case _ if engine is Engine.PANDAS or _suits_pandas(plan):
            return on_pandas
    return on_duckdb


def _suits_pandas(plan: Plan) -> bool:
    steps, source = row_wise_chain(plan)
    if len(steps) > _LONGEST_SQL_CHAIN or any(map(_calculates, steps)):
        return True
    return (
        _suits_pandas(source.input) if isinstance(source, Limit) else isinstance(source, Held | Union | Sql)
    )


def _calculates(step: Filter | Project) -> bool:
    return not all(formula.is_inlined for formula in formulas_of(step))
