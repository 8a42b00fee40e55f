"""The aggregates that Spark would type or round otherwise."""

from collections.abc import Callable

from sqlglot import exp

from workbench.engine.spark.dialect import fill
from workbench.engine.sql.terms import cast
from workbench.engine.types import FLOAT, INTEGER, MAX_PRECISION, Type, decimal

Fold = Callable[[str, exp.Expr], exp.Expr]
"""Applies one of Spark's aggregates to values: over a group, or over a window."""


def _roomy(values: exp.Expr, type: Type) -> exp.Expr:
    """So that a running total may pass what the result has to fit."""
    return values.copy() if type == FLOAT else cast(values.copy(), decimal(MAX_PRECISION, type.scale))


def total(fold: Fold, values: exp.Expr, type: Type) -> exp.Expr:
    return fold("sum", _roomy(values, type))


def mean(fold: Fold, values: exp.Expr, type: Type) -> exp.Expr:
    """Spark's mean of decimals has only four more places than they, and that of integers is of floats."""
    of_floats = fold("avg", cast(values.copy(), FLOAT))
    if type == FLOAT:
        return of_floats
    exact = fold("sum" if type == INTEGER else "try_sum", _roomy(values, type))
    quotient = fill("CAST(total AS DOUBLE) / nullif(n, 0)", total=exact, n=fold("count", values.copy()))
    return quotient if type == INTEGER else fill("coalesce(a, b)", a=quotient, b=of_floats)


def median(fold: Fold, values: exp.Expr) -> exp.Expr:
    return fold("median", cast(values.copy(), FLOAT))
