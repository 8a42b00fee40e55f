"""Hashes rows so that the sum for a day tells its content, whatever the rows' order or the types' width."""

from collections.abc import Sequence

from sqlglot import exp, parse_one

from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Expression, Formula
from workbench.engine.plan import Aggregate, Function, Measure, Plan, Project
from workbench.engine.types import DATE, FLOAT, TEXT, Type, decimal

HASH = decimal(20, 0)
# Most numbers are small and whole. Of the others, the nearest float gives the size, and the significant
# digits tell it from its neighbours. Parsing text gives that float, which a cast from a decimal does not.
_NUMBER = """
    CASE WHEN a0 = round(a0) AND CAST(a0 AS DOUBLE) BETWEEN -1e15 AND 1e15
    THEN CAST(CAST(a0 AS BIGINT) AS TEXT)
    ELSE CAST({nearest} AS TEXT) || ' '
        || replace(regexp_extract(CAST(a0 AS TEXT), '[1-9]([0-9.]*[1-9])?'), '.', '')
    END
"""


def sum_by_day(
    source: Plan, columns: Sequence[Column], row_day: Expression, budget: Budget
) -> dict[str, list[int]]:
    """For each day, its number of rows and the sum of their hashes. Rows with no day are under “”."""
    day, hashed = Column.new(DATE), Column.new(HASH)
    measures = (Measure.of(Function.COUNT, None), Measure.of(Function.SUM, hashed))
    plan = Aggregate(Project(source, ((day, row_day), (hashed, _row_hash(columns)))), (day,), measures)
    return {str(day or ""): [count, int(total)] for day, count, total in rows(plan, Engine.DUCKDB, budget)}


def _row_hash(columns: Sequence[Column]) -> Formula:
    """The hashes are stored, so they are MD5: DuckDB's own may change with its version."""
    references = (exp.column(f"a{at}") for at in range(len(columns)))
    joined = exp.func("concat", exp.Literal.string(""), *references, dialect="duckdb")
    row = Formula(joined, tuple(map(_spelled, columns)), TEXT)
    return _sql("CAST(md5_number_lower(a0) AS DECIMAL(20, 0))", HASH, row)


def _spelled(column: Column) -> Formula:
    """No two rows are spelled alike: text goes after its length, and every value ends with a mark."""
    if column.type.is_number:
        spelling = _NUMBER.format(
            nearest="a0" if column.type == FLOAT else "CAST(CAST(a0 AS TEXT) AS DOUBLE)"
        )
    elif column.type.is_temporal:
        spelling = "CAST(epoch_us(CAST(a0 AS TIMESTAMP)) AS TEXT)"
    else:
        spelling = "CAST(length(CAST(a0 AS TEXT)) AS TEXT) || ':' || CAST(a0 AS TEXT)"
    return _sql(f"coalesce({spelling}, '') || ';'", TEXT, column)


def _sql(constant: str, type: Type, operand: Expression) -> Formula:
    return Formula(parse_one(constant, dialect="duckdb"), (operand,), type)
