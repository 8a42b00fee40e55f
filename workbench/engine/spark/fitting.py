"""Gives a column another type where no value is changed by it, by the rules of `engine/fitting.py`."""

from sqlglot import exp

from workbench.engine.expressions import Column, Expression
from workbench.engine.fitting import EXACT_TEXT, FLOAT_TEXT
from workbench.engine.spark.dialect import failure, fill, literal, quoted, shared
from workbench.engine.spark.language.floats import INFINITY, float_text, shortest, significant
from workbench.engine.spark.language.patterns import in_java
from workbench.engine.spark.scalars import Native
from workbench.engine.sql.terms import cast, reference, try_cast
from workbench.engine.types import BOOLEAN, DATE, FLOAT, TEXT, TIMESTAMP, Type, can_fit, decimal

_TIME = r"\A(?!0000)\d{4}-\d\d-\d\d([ T]([01]\d|2[0-3])(:[0-5]\d(:[0-5]\d(\.\d{1,6})?)?)?)?\z"


def fitted(column: Column, type: Type, before: str, after: str) -> Expression:
    """A value that does not fit fails the work, and is named between those words."""
    if column.type == type:
        return column
    x = reference(column)
    text = _text(x, column.type)
    attempt = text if type == TEXT else _attempt(x, column.type, type)
    fail = failure(before, quoted(text) if column.type == TEXT else text, after)
    tree = fill("coalesce(attempt, CASE WHEN x IS NOT NULL THEN fail END)", attempt=attempt, x=x, fail=fail)
    return Native(tree, (column,), type)


def _text(x: exp.Expr, type: Type) -> exp.Expr:
    if type == TIMESTAMP:
        return fill("replace(CAST(x AS STRING), ' ', 'T')", x=x)
    return float_text(x, as_arrow=True) if type == FLOAT else cast(x.copy(), TEXT)


def _attempt(x: exp.Expr, source: Type, type: Type) -> exp.Expr:
    """NULL if it does not fit."""
    if not can_fit(source, type):
        return literal(None, type)
    if type == BOOLEAN:
        return fill(r"CASE WHEN regexp_like(x, '(?i)\A(true|false)\z') THEN CAST(x AS BOOLEAN) END", x=x)
    if type.is_temporal:
        moment = (
            cast(x.copy(), TIMESTAMP) if source.is_temporal else _if(x, _TIME, try_cast(x.copy(), TIMESTAMP))
        )
        return (
            fill("CASE WHEN t = CAST(t AS DATE) THEN CAST(t AS DATE) END", t=moment)
            if type == DATE
            else moment
        )
    text = exp.column("_text")
    if type == FLOAT:
        number = try_cast(text.copy(), FLOAT)
        spelled = fill("CASE WHEN abs(n) < most THEN s END", n=number, most=INFINITY, s=shortest(number))
    else:
        # Text goes to an integer by way of a decimal, so that it may end in zeros after a point.
        number = try_cast(try_cast(text.copy(), decimal(type.precision or 19, type.scale)), type)
        spelled = cast(number.copy(), TEXT)
    intact = fill("CASE WHEN a = b THEN n END", a=significant(text), b=significant(spelled), n=number)
    if source == TEXT:
        intact = _if(text, in_java(FLOAT_TEXT if type == FLOAT else EXACT_TEXT), intact)
    return shared(intact, {"_text": _text(x, source)})


def _if(text: exp.Expr, pattern: str, value: exp.Expr) -> exp.Expr:
    return fill("CASE WHEN regexp_like(x, pattern) THEN value END", x=text, pattern=pattern, value=value)
