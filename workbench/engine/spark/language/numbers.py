"""Arithmetic, and the functions on numbers."""

from functools import partial

from sqlglot import exp

from workbench.engine.spark.dialect import fill, literal
from workbench.engine.spark.language.calls import Call, Rewrite, plain
from workbench.engine.spark.language.floats import INFINITY, rounded, rounded_to, scientific
from workbench.engine.types import FLOAT, Kind
from workbench.engine.words import gettext

_FLOOR = "CASE WHEN rint(a) > a THEN rint(a) - 1 ELSE rint(a) END"
_CEILING = "-(CASE WHEN rint(a) < a THEN rint(-a) - 1 ELSE rint(-a) END)"
_MOST_PLACES = 22
"""Further powers of ten are no floats."""


def _operand(call: Call, at: int) -> exp.Expr:
    """Decimals keep their own digits, from which Spark works out as many places as DuckDB."""
    term = call.term(at)
    is_own = call.type.kind is Kind.DECIMAL and term.type.is_number and term.type != FLOAT
    if not call.type.is_number:
        raise call.unsupported(gettext("“{name}” on a value of the type {type}"), type=term.type)
    return term.tree if is_own else call.as_type(at, call.type)


def arithmetic(template: str, call: Call) -> exp.Expr:
    return fill(template, **{"ab"[at]: _operand(call, at) for at in range(call.takes(1, 2))})


def _quotient(call: Call) -> exp.Expr:
    return arithmetic("a / b" if call.type == FLOAT else "a DIV b", call)


def _whole(of_float: str, of_decimal: str, call: Call) -> exp.Expr:
    call.takes(1)
    return arithmetic({Kind.FLOAT: of_float, Kind.DECIMAL: of_decimal}.get(call.type.kind, "a"), call)


def _round(call: Call) -> exp.Expr:
    places = call.number(1) if call.takes(1, 2) == 2 else 0
    if abs(places) > _MOST_PLACES:
        raise call.unsupported(gettext("“{name}” to more than {most} places"), most=_MOST_PLACES)
    x = _operand(call, 0)
    if call.type != FLOAT:
        return fill("round(x, places)", x=x, places=places)
    if not places:
        return rounded(x)
    if places > 0:
        return rounded_to(x, places)
    power = literal(f"1e{-places}", FLOAT)
    result = fill("r * p", r=rounded(fill("x / p", x=x, p=power)), p=power)
    return fill("CASE WHEN abs(r) = infinity THEN x ELSE r END", r=result, x=x, infinity=INFINITY)


def _logarithm(template: str, call: Call) -> exp.Expr:
    """Spark's is NULL from zero down."""
    call.takes(1)
    x = call.as_type(0, FLOAT)
    return fill(
        "CASE WHEN x = 0 THEN -infinity WHEN x < 0 THEN sqrt(x) ELSE log END",
        x=x,
        infinity=INFINITY,
        log=fill(template, a=x),
    )


def _printf(call: Call) -> exp.Expr:
    formats = {f"%.{places}e": places for places in range(1, 12)}
    call.takes(2)
    if (format := call.text(0)) not in formats or call.term(1).type != FLOAT:
        raise call.unsupported(
            gettext("“{name}” with “{text}”"), gettext("Use round, lpad and concat."), text=format
        )
    return scientific(call.term(1).tree, formats[format])


def _modulo(call: Call) -> exp.Expr:
    call.takes(2)
    return arithmetic("a % b", call)


_power = plain("power(a, b)", FLOAT, FLOAT)
_ceiling = partial(_whole, _CEILING, "ceil(a)")

NUMBERS: dict[str, Rewrite] = {
    "*": partial(arithmetic, "a * b"),
    "/": plain("a / b", FLOAT, FLOAT),
    "//": _quotient,
    "%": _modulo,
    "mod": _modulo,
    "negation": partial(arithmetic, "-a"),
    "abs": partial(arithmetic, "abs(a)"),
    "round": _round,
    "floor": partial(_whole, _FLOOR, "floor(a)"),
    "ceil": _ceiling,
    "ceiling": _ceiling,
    "trunc": partial(
        _whole,
        f"CASE WHEN a < 0 THEN {_CEILING} ELSE {_FLOOR} END",
        "CASE WHEN a < 0 THEN ceil(a) ELSE floor(a) END",
    ),
    "sign": plain("nanvl(signum(a), 0)", FLOAT),
    "power": _power,
    "pow": _power,
    "sqrt": plain("sqrt(a)", FLOAT),
    "exp": plain("exp(a)", FLOAT),
    "ln": partial(_logarithm, "ln(a)"),
    "log10": partial(_logarithm, "log10(a)"),
    "isfinite": plain("abs(a) < CAST('Infinity' AS DOUBLE)", FLOAT),
    "printf": _printf,
}
