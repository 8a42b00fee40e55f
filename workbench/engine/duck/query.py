"""What is particular to DuckDB in a plan's SQL."""

from decimal import Decimal

from sqlglot import exp

from workbench.engine.plan import Function, Measure
from workbench.engine.sql.query import Query
from workbench.engine.sql.terms import cast, when, within
from workbench.engine.types import FLOAT, MAX_PRECISION, TEXT, Kind, decimal
from workbench.engine.values import value_text

_FLOAT_OVERFLOW = "Overflow in the sum of floats"


def as_pattern(path: str) -> str:
    """DuckDB takes every path for a glob."""
    return path.translate({ord(special): f"[{special}]" for special in "*?["})


class DuckQuery(Query):
    def files(self, paths: list[str]) -> exp.Expr:
        patterns = exp.Array(expressions=[exp.Literal.string(as_pattern(path)) for path in paths])
        plain_folders = exp.EQ(this=exp.column("hive_partitioning"), expression=exp.false())
        return exp.Table(this=exp.ReadParquet(expressions=[patterns, plain_folders]))

    def total(self, measure: Measure, values: exp.Expr, window: exp.Window | None = None) -> exp.Expr:
        assert measure.operand
        call = exp.Sum if measure.function is Function.SUM else exp.Avg
        total = within(call(this=values), window)
        if measure.operand.type == FLOAT:
            infinite = exp.Anonymous(this="isinf", expressions=[total.copy()])
            undefined = exp.Anonymous(this="isnan", expressions=[total.copy()])
            fail = exp.Anonymous(this="error", expressions=[exp.Literal.string(_FLOAT_OVERFLOW)])
            return when(exp.Or(this=infinite, expression=undefined), fail, total)
        return cast(total, measure.output.type)


class UnboundedDuckQuery(DuckQuery):
    """Adds decimals as integers of any size: slow, but a running total cannot overflow."""

    def total(self, measure: Measure, values: exp.Expr, window: exp.Window | None = None) -> exp.Expr:
        operand = measure.operand
        if not operand or operand.type.kind is not Kind.DECIMAL:
            return super().total(measure, values, window)
        units = cast(within(exp.Sum(this=_units(values)), window), TEXT)
        scale = operand.type.scale
        unit = exp.Literal.string(value_text(Decimal(1).scaleb(-scale)))
        if measure.function is Function.SUM:
            whole = cast(units, decimal(MAX_PRECISION, 0))
            return exp.Mul(this=whole, expression=cast(unit, decimal(max(scale, 1), scale)))
        total = exp.Mul(this=cast(units, FLOAT), expression=cast(unit, FLOAT))
        return exp.Div(this=total, expression=exp.Count(this=values.copy()))


def _units(decimals: exp.Expr) -> exp.Expr:
    point, nothing = exp.Literal.string("."), exp.Literal.string("")
    digits = exp.Replace(this=cast(decimals, TEXT), expression=point, replacement=nothing)
    return exp.Cast(this=digits, to=exp.DataType.build("BIGNUM", dialect="duckdb"))
