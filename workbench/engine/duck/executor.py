"""Runs a plan's SQL on DuckDB, and puts its failures in a user's words."""

import re
from pathlib import PurePath

import duckdb
import pyarrow as pa

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.duck.connection import JOIN_PLANNING, SHUFFLING, confined
from workbench.engine.duck.feeding import fed
from workbench.engine.duck.query import DuckQuery, UnboundedDuckQuery
from workbench.engine.errors import UserError
from workbench.engine.failures import OutOfMemory, Overflow, UnreadableFile
from workbench.engine.plan import Aggregate, Filter, Join, Limit, Plan, Project, Sort, Window
from workbench.engine.trees import files_of, inputs_of

_BATCH_ROWS = 1 << 17


def execute(plan: Plan, budget: Budget) -> Tables:
    began = False
    try:
        for table in _run(plan, DuckQuery(plan), budget):
            began = True
            yield table
    except Overflow:
        if began:
            raise
        # A running total of decimals can pass 128 bits on its way to a sum that fits.
        yield from _run(plan, UnboundedDuckQuery(plan), budget)


def _run(plan: Plan, query: DuckQuery, budget: Budget) -> Tables:
    paths = [file.path for file in files_of(plan)]
    schema = result_schema(plan.columns)
    sql = query.tree.sql("duckdb", copy=False)
    without = (SHUFFLING if _must_keep_order(plan) else ()) + (JOIN_PLANNING if query.feeds else ())
    try:
        with (
            confined(paths, budget, without) as connection,
            fed(connection, query.feeds),
            connection.sql(sql, params=query.parameters.values).to_arrow_reader(_BATCH_ROWS) as batches,
        ):
            for batch in batches:
                yield pa.table(batch.columns[: len(schema)], schema=schema)
    except (duckdb.Error, OSError) as error:
        budget.check()
        # The lines after the first quote the query.
        if explained := _explain(str(error).partition("\n")[0], paths, budget):
            raise explained from error
        raise


def _must_keep_order(plan: Plan, order_shows: bool = True) -> bool:
    """Whether the result depends on the order in which some row-wise step gives its rows."""
    if order_shows and isinstance(plan, Filter | Project):
        return True
    if isinstance(plan, Limit | Window | Sort | Aggregate | Join):
        order_shows = isinstance(plan, Limit | Window)
    return any(_must_keep_order(input, order_shows) for input in inputs_of(plan))


def _explain(message: str, paths: list[str], budget: Budget) -> UserError | None:
    """Goes by the text, since an error in mid-stream comes through Arrow as a plain OSError."""
    if "Out of Memory Error" in message:
        return OutOfMemory(budget.memory)
    if re.search(r"Conversion Error|Out of Range Error|Overflow in", message):
        return Overflow()
    if path := next((path for path in paths if PurePath(path).name in message), None):
        return UnreadableFile(path)
    # The libraries that decode Parquet raise errors that DuckDB gives no kind.
    if re.match(r"Invalid (Input )?Error", message) or not re.match(r"[\w ]+ Error", message):
        return UnreadableFile()
    return None
