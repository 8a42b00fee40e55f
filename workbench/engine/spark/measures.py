"""A plan's measures and window functions as Spark SQL."""

from collections.abc import Sequence

from sqlglot import exp

from workbench.engine.failures import Overflow
from workbench.engine.plan import Function, Measure, Windowed
from workbench.engine.spark import totals
from workbench.engine.spark.dialect import call, failure, fill
from workbench.engine.spark.language.floats import INFINITY
from workbench.engine.spark.ordering import Keys, over
from workbench.engine.spark.scalars import scalar
from workbench.engine.sql.terms import cast, reference, try_cast, when
from workbench.engine.types import FLOAT, INTEGER, Type

_SO_FAR = exp.WindowSpec(kind="ROWS", start="UNBOUNDED", start_side="PRECEDING", end="CURRENT ROW")


def measured(measure: Measure) -> exp.Expr:
    values = reference(measure.operand) if measure.operand else exp.convert(1)
    type = measure.operand.type if measure.operand else INTEGER
    if measure.where:
        values = when(scalar(measure.where), values)
    match measure.function:
        case Function.COUNT_DISTINCT:
            return call("count", exp.Distinct(expressions=[values]))
        case Function.SUM:
            return _fitting(totals.total(call, values, type), measure.output.type)
        case Function.AVG:
            return _fitting(totals.mean(call, values, type), FLOAT)
        case Function.MEDIAN:
            return totals.median(call, values)
        case Function.CONCAT:
            found = call("array_sort", call("collect_list", values))
            return fill("CASE WHEN size(x) > 0 THEN array_join(x, s) END", x=found, s=measure.separator)
    return call(measure.function.value, values)


def windowed(each: Windowed, partition: Sequence[exp.Expr], keys: Keys) -> exp.Expr:
    if each.operand is None:
        return cast(over(call(each.function), partition, keys), INTEGER)
    values = reference(each.operand)
    if each.function != "running_sum":
        return over(call(each.function, values, exp.convert(each.offset)), partition, keys)

    def fold(name: str, values: exp.Expr) -> exp.Expr:
        return over(call(name, values), partition, keys, _SO_FAR)

    return _fitting(totals.total(fold, values, each.operand.type), each.output.type)


def _fitting(total: exp.Expr, type: Type) -> exp.Expr:
    fits = (
        fill("abs(x) < most", x=total, most=INFINITY)
        if type == FLOAT
        else fill("x IS NOT NULL", x=try_cast(total.copy(), type))
    )
    return when(fill("x IS NULL OR fits", x=total, fits=fits), cast(total, type), failure(str(Overflow())))
