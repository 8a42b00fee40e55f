"""Runs a user's SELECT in a DuckDB of its own, which has the query's inputs and no file."""

from contextlib import closing
from dataclasses import replace

import pyarrow as pa
from sqlglot import exp

from workbench.engine.arrow import Tables, result_schema
from workbench.engine.budget import Budget
from workbench.engine.duck.complaints import in_plain_words
from workbench.engine.duck.connection import SHUFFLING, confined
from workbench.engine.duck.feeding import fed
from workbench.engine.duck.results import checked, fetched
from workbench.engine.expressions import Column
from workbench.engine.plan import Feed, Plan, Sql, sql_table
from workbench.engine.sql.terms import cast, reference

_BATCH_ROWS = 1 << 15


def execute(plan: Plan, budget: Budget) -> Tables:
    assert isinstance(plan, Sql)
    feeds = {sql_table(at): _by_position(input) for at, input in enumerate(plan.inputs)}
    schema = result_schema(plan.columns)
    sql = _typed(plan).sql("duckdb", copy=False)
    with (
        in_plain_words(budget),
        confined([], budget, without=SHUFFLING) as connection,
        fed(connection, feeds),
        closing(fetched(connection.sql(sql), _BATCH_ROWS, budget)) as tables,
    ):
        for table in tables:
            yield pa.table([checked(column) for column in table.columns], schema=schema)


def _by_position(input: Plan) -> Feed:
    assert isinstance(input, Feed)
    return replace(input, columns=tuple(Column(f"a{at}", each.type) for at, each in enumerate(input.columns)))


def _typed(plan: Sql) -> exp.Select:
    names = [exp.to_identifier(column.id) for column in plan.columns]
    alias = exp.TableAlias(this=exp.to_identifier("result"), columns=names)
    terms = (cast(reference(column), column.type) for column in plan.columns)
    return exp.select(*terms).from_(exp.Subquery(this=plan.tree.copy(), alias=alias), copy=False)
