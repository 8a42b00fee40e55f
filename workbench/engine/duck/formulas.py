"""Evaluates formulas on a batch, in a DuckDB that is given their operands and can reach nothing else."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache

import duckdb
import pyarrow as pa
from sqlglot import exp

from workbench.engine.arrow import arrow_type
from workbench.engine.budget import Budget
from workbench.engine.duck.complaints import in_plain_words
from workbench.engine.duck.connection import sealed
from workbench.engine.duck.results import checked, fetched
from workbench.engine.errors import Stopped
from workbench.engine.expressions import Expression, Formula, Literal
from workbench.engine.sql.terms import Parameters, cast

_OPERANDS = "operands"
_INTERRUPT_SECONDS = 0.005


class Calculator:
    """Threads may use it together. It connects only once there is a formula to evaluate."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._query = cache(_query)
        self._busy: set[duckdb.DuckDBPyConnection] = set()
        self._change = threading.Condition()
        self._closed = False

    def evaluate(
        self, formula: Formula, values_of: Callable[[Expression], pa.Array], rows: int
    ) -> pa.ChunkedArray:
        if not rows:
            return pa.chunked_array([], arrow_type(formula.type))
        operands = {name: values_of(each) for name, each in _named(formula) if not isinstance(each, Literal)}
        table = pa.table(operands or {"none": pa.nulls(rows)})
        sql, parameters = self._query(formula)
        with in_plain_words(self._budget), self._cursor() as cursor:
            cursor.register(_OPERANDS, table.__arrow_c_stream__())
            [result] = fetched(cursor.sql(sql, params=parameters), rows, self._budget)
        return checked(result.column(0), [*operands.values()])

    def close(self) -> None:
        with self._change:
            self._closed = True
            while self._busy:
                # An interrupt that comes before the query has begun is lost, so it is repeated.
                for cursor in self._busy:
                    cursor.interrupt()
                self._change.wait(_INTERRUPT_SECONDS)
            if self._connection:
                self._connection.close()

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._change:
            if self._closed:
                raise Stopped("The work has ended.")
            self._connection = self._connection or sealed(self._budget)
            self._busy.add(cursor := self._connection.cursor())
        try:
            yield cursor
        finally:
            with self._change, closing(cursor):
                self._busy.remove(cursor)
                self._change.notify()


def _named(formula: Formula) -> list[tuple[str, Expression]]:
    return [(f"a{at}", operand) for at, operand in enumerate(formula.operands)]


def _query(formula: Formula) -> tuple[str, dict[str, str]]:
    """Literals go in as constants: a pattern that came in a column would be compiled for every row."""
    parameters = Parameters()
    literals = {name: each for name, each in _named(formula) if isinstance(each, Literal)}
    term = cast(formula.tree.copy(), formula.type)
    for column in list(term.find_all(exp.Column)):
        if literal := literals.get(column.name):
            column.replace(parameters.value(literal.value, literal.type))
    return exp.select(term).from_(_OPERANDS, copy=False).sql("duckdb", copy=False), parameters.values
