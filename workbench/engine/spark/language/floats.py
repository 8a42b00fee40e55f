"""Floats to and from digits. Java spells and rounds them otherwise than DuckDB does."""

from sqlglot import exp

from workbench.engine.spark.dialect import call, failure, fill, literal, printed
from workbench.engine.sql.terms import cast
from workbench.engine.types import FLOAT, MAX_PRECISION, TEXT, Kind, Type, decimal

INFINITY = literal("Infinity", FLOAT)

# More digits read back as a power of two from above than from below.
_ONE_UP = """concat(
    CAST(CAST(left(format_string('%.15e', x), 17) AS DECIMAL(17, 15)) + 0.000000000000001 AS STRING),
    substring(format_string('%.15e', x), 18))"""
# Before Java 19 a float's own text may have digits to spare.
_SHORTEST = f"""CASE
    WHEN x < 2.3e-308 THEN get(filter(
        transform(sequence(0, 16), n -> format_string(concat('%.', CAST(n AS STRING), 'e'), x)),
        s -> CAST(s AS DOUBLE) = x), 0)
    WHEN CAST(format_string('%.14e', x) AS DOUBLE) = x THEN format_string('%.14e', x)
    WHEN CAST(format_string('%.15e', x) AS DOUBLE) = x THEN format_string('%.15e', x)
    WHEN CAST({_ONE_UP} AS DOUBLE) = x THEN {_ONE_UP}
    ELSE format_string('%.16e', x) END"""
_LAID_OUT = r"""CASE
    WHEN e < low OR e >= high THEN concat(
        left(d, 1), CASE WHEN length(d) > 1 THEN '.' ELSE '' END, substring(d, 2), format_string(power, e))
    WHEN e < 0 THEN concat('0.', repeat('0', -e - 1), d)
    WHEN length(d) > e + 1 THEN concat(left(d, e + 1), '.', substring(d, e + 2))
    ELSE concat(rpad(d, e + 1, '0'), whole) END"""
_SIGNED = """CASE WHEN isnan(x) THEN 'nan' ELSE concat(
    CASE WHEN startswith(CAST(x AS STRING), '-') THEN '-' ELSE '' END,
    CASE WHEN x = 0 THEN concat('0', whole) WHEN abs(x) = infinity THEN 'inf' ELSE text END) END"""


def shortest(x: exp.Expr) -> exp.Expr:
    """The size of a finite float as in 1.250000e+03, with no more digits than tell it from its neighbours."""
    return fill(_SHORTEST, x=fill("abs(x)", x=x))


def significant(number: exp.Expr) -> exp.Expr:
    """The digits of a number's text, less the zeros at either end."""
    return fill(r"regexp_replace(regexp_replace(s, '[eE].*|[-+.]', ''), '^0+|0+$', '')", s=number)


def float_text(x: exp.Expr, as_arrow: bool = False) -> exp.Expr:
    low, high, power, whole = (-6, 10, "e%+d", "") if as_arrow else (-4, 16, "e%+03d", ".0")
    s, value = exp.column("_spelled"), exp.column("_float")
    exponent = fill("CAST(substring_index(s, 'e', -1) AS INT)", s=s)
    text = fill(_LAID_OUT, d=significant(s), e=exponent, low=low, high=high, power=power, whole=whole)
    text = fill("get(transform(array(s), _spelled -> text), 0)", s=shortest(value), text=text)
    signed = fill(_SIGNED, x=value, text=text, whole=whole, infinity=INFINITY)
    return fill("get(transform(filter(array(x), v -> v IS NOT NULL), _float -> text), 0)", x=x, text=signed)


def rounded(x: exp.Expr) -> exp.Expr:
    """Halves go away from zero."""
    return fill("CASE WHEN abs(x - rint(x)) = 5e-1 THEN x + signum(x) * 5e-1 ELSE rint(x) END", x=x)


def rounded_to(x: exp.Expr, places: int) -> exp.Expr:
    """Where scaling it only happens to give a half, the true product decides. x is computed once."""
    value, power = exp.column("x"), literal(f"1e{places}", FLOAT)
    lack = printed(product_error(call("abs", value), power))
    half = f"signum(x) * (abs(x * p) + CASE WHEN {lack} < 0 THEN -5e-1 ELSE 5e-1 END)"
    return fill(
        f"""CASE WHEN abs(x * p) = infinity THEN x
        WHEN abs(x * p - rint(x * p)) = 5e-1 THEN {half} / p ELSE rint(x * p) / p END""",
        x=x,
        p=power,
        infinity=INFINITY,
    )


def product_error(a: exp.Expr, b: exp.Expr) -> exp.Expr:
    """What the float a * b lacks of the true product, exactly, by Dekker's method."""
    (ah, al), (bh, bl) = _halves(a), _halves(b)
    return fill("ah * bh - a * b + ah * bl + al * bh + al * bl", a=a, b=b, ah=ah, al=al, bh=bh, bl=bl)


def _halves(x: exp.Expr) -> tuple[exp.Expr, exp.Expr]:
    high = fill("x * 134217729 - (x * 134217729 - x)", x=x)
    return high, fill("x - high", x=x, high=high)


def scientific(x: exp.Expr, places: int) -> exp.Expr:
    """C's %e. Java rounds a float's text and not its value, which matters where the text ends in a half."""
    value, s = exp.column("_float"), exp.column("_spelled")
    shift = fill("CAST(substring_index(s, 'e', -1) AS INT) - places - 1", s=s, places=places)
    digits = fill("CAST(replace(substring_index(s, 'e', 1), '.', '') AS DOUBLE)", s=s)
    power = fill("CAST(concat('1e', CAST(abs(k) AS STRING)) AS DOUBLE)", k=shift)
    unknown = failure("Spark cannot round ", s, " as the other engines do. Round it first.")
    excess = fill(
        "CASE WHEN abs(k) > 22 THEN unknown WHEN k < 0 THEN abs(x) * p - d + under ELSE -above END",
        x=value,
        k=shift,
        p=power,
        d=digits,
        under=product_error(fill("abs(x)", x=value), power),
        above=product_error(digits, power),
        unknown=unknown,
    )
    nudge = fill(
        """CASE WHEN x <> 0 AND abs(x) < 2.3e-308 THEN unknown
        WHEN NOT contains(s, '5e') OR CAST(s AS DOUBLE) <> abs(x) THEN 0
        ELSE coalesce(nullif(signum(excess), 0), CASE WHEN d % 20 = 5 THEN -1 ELSE 1 END) END""",
        s=s,
        x=value,
        d=digits,
        excess=excess,
        unknown=unknown,
    )
    text = fill("format_string(format, x * (1 + 1e-14 * nudge))", format=f"%.{places}e", x=value, nudge=nudge)
    return fill(
        """get(transform(filter(array(x), v -> v IS NOT NULL), _float ->
        get(transform(array(format_string(longer, abs(_float))), _spelled -> text), 0)), 0)""",
        x=x,
        longer=f"%.{places + 1}e",
        text=text,
    )


def as_exact(x: exp.Expr, type: Type) -> exp.Expr:
    """NULL if it does not fit. Spark would go by the float's text, and DuckDB goes by its value."""
    if type.kind is Kind.INTEGER:
        return fill(
            "CASE WHEN x >= -limit_ AND x < limit_ THEN CAST(rint(x) AS BIGINT) END", x=x, limit_=_two(63)
        )
    units = rounded(fill("x * p", x=x, p=literal(f"1e{type.scale}", FLOAT)))
    whole = fill(
        """CASE WHEN abs(u) < most THEN
        CAST(CAST(u / high AS BIGINT) AS DECIMAL(19, 0)) * 18446744073709551616
        + CAST(CAST(u % high / low AS BIGINT) AS DECIMAL(19, 0)) * 4294967296
        + CAST(u % low AS BIGINT) END""",
        u=units,
        most=literal(f"1e{type.precision}", FLOAT),
        high=_two(64),
        low=_two(32),
    )
    text = fill(
        "concat(digits, power)",
        digits=cast(cast(whole, decimal(MAX_PRECISION, 0)), TEXT),
        power=f"e-{type.scale}",
    )
    return cast(text, type)


def _two(power: int) -> exp.Expr:
    return literal(2**power, FLOAT)
