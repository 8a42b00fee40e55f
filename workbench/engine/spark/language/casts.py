"""Casts as DuckDB makes them. Text that only DuckDB might read fails the run, rather than become NULL."""

from sqlglot import exp

from workbench.engine.language.binding import ask, sql_of
from workbench.engine.language.ducktypes import duck_name
from workbench.engine.spark.dialect import failure, fill, literal, quoted
from workbench.engine.spark.language.floats import INFINITY, as_exact, float_text
from workbench.engine.spark.language.terms import Term, Unsupported
from workbench.engine.sql.terms import cast, try_cast
from workbench.engine.types import (
    BOOLEAN,
    DATE,
    FLOAT,
    INTEGER,
    MAX_PRECISION,
    TEXT,
    TIMESTAMP,
    Kind,
    Type,
    decimal,
)
from workbench.engine.words import gettext

_NUMBER = r"\A\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?\s*\z"
_FLOAT_WORD = r"(?i)\A\s*[+-]?(inf|infinity|nan)\s*\z"
_ODD_NUMBER = r"(?i)\A\s*[+-]?([\d._]*\d_\d[\d._e+-]*|0[xb][\da-f_]+|[\d.]+e[+-]?\d[\d._]*|nan\(.*)\s*\z"
_TIME = (
    r"\A\s*(?!0000)(\d{4})([-/])(\d\d?)\2(\d\d?)"
    r"(?:[ T]((?:[01]?\d|2[0-3]):[0-5]?\d(?::[0-5]?\d(?:\.\d+)?)?)| *)\z"
)
_ODD_TIME = r"(?i)\A\s*-?(\d\d+([-/\\ ])\d\d?\2\d\d?(?!\d)|inf|epoch)"
_WORDS = """CASE WHEN regexp_like(x, '(?i)\\A(t|true|y|yes|1)\\z') THEN true
    WHEN regexp_like(x, '(?i)\\A(f|false|n|no|0)\\z') THEN false END"""
_NOUNS = {INTEGER: "an integer", BOOLEAN: "true or false"}


def implicitly(term: Term, type: Type) -> exp.Expr | None:
    """None unless DuckDB would make that change unasked, and Spark can."""
    source = term.type
    widens = source.is_number and type.is_number and (type != INTEGER or term.duck_type == "HUGEINT")
    if term.is_null or term.constant is not None or source == type or widens:
        return convert(term, type)
    return convert(term, type) if source.is_temporal and type.is_temporal else None


def convert(term: Term, type: Type, lenient: bool = False, guarded: bool = False) -> exp.Expr:
    """`lenient` makes it TRY_CAST. `guarded` says that the formula passes over all but plain text anyway."""
    x, source = term.tree.copy(), term.type
    if term.is_null:
        return literal(None, type)
    if source == type:
        return x
    if type == TEXT:
        return as_text(x, source)
    if source == TEXT:
        attempt = _folded(term.constant, type) or _from_text(x, type, guarded)
        return attempt if lenient else _or_fail(x, attempt, quoted(x), " cannot be read as ", _noun(type))
    if source.is_temporal != type.is_temporal:
        raise Unsupported(gettext("A cast from {source} to {type}"), source=source, type=type)
    if source == FLOAT and type.is_number:
        attempt = as_exact(x, type)
        return attempt if lenient else _or_fail(x, attempt, float_text(x), " is too large for ", _noun(type))
    if source.kind is Kind.DECIMAL and type == INTEGER:
        x = fill("round(x)", x=x)
    return try_cast(x, type) if lenient else cast(x, type)


def as_text(x: exp.Expr, type: Type) -> exp.Expr:
    if type == FLOAT:
        return float_text(x)
    if type.kind is Kind.DECIMAL and type.precision == type.scale:
        return fill("replace(CAST(x AS STRING), '0.', '.')", x=x)
    return cast(x, TEXT)


def checked(x: exp.Expr, type: Type) -> exp.Expr:
    """NaN becomes NULL. An infinity or a day outside the calendar is refused."""
    if type == FLOAT:
        fail = failure("A result is too large for a float.")
        return fill(
            "CASE WHEN abs(x) = infinity THEN fail ELSE nanvl(x, NULL) END", x=x, infinity=INFINITY, fail=fail
        )
    if type.is_temporal:
        fail = failure("A result is outside the years 1 to 9999.")
        return fill("CASE WHEN year(x) < 1 OR year(x) > 9999 THEN fail ELSE x END", x=x, fail=fail)
    return x


def _noun(type: Type) -> str:
    return f"{_NOUNS.get(type, f'a {type}')}."


def _or_fail(x: exp.Expr, attempt: exp.Expr, *words: exp.Expr | str) -> exp.Expr:
    if isinstance(attempt, exp.Cast) and attempt.this.is_string:
        return attempt
    fail = failure(*words)
    return fill("coalesce(attempt, CASE WHEN x IS NOT NULL THEN fail END)", x=x, attempt=attempt, fail=fail)


def _folded(text: str | None, type: Type) -> exp.Expr | None:
    """DuckDB itself reads a constant."""
    if text is None or "\0" in text:
        return None
    read = exp.TryCast(this=exp.Literal.string(text), to=exp.Var(this=duck_name(type)))
    [(value,)] = ask(sql_of(exp.select(cast(read, TEXT))))
    if type.is_temporal and value and not (value[:4].isdecimal() and value[4] == "-" and "BC" not in value):
        raise Unsupported(gettext("The {type} “{text}”"), type=type, text=text)
    return literal(value, type)


def _from_text(x: exp.Expr, type: Type, guarded: bool) -> exp.Expr:
    if type == BOOLEAN:
        return fill(_WORDS, x=x)
    if type.is_temporal:
        plain, odd = _TIME, _ODD_TIME
        read = fill("rtrim(regexp_replace(x, plain, '$1-$3-$4 $5'))", x=x, plain=plain)
        moment = try_cast(read, TIMESTAMP)
        # DuckDB takes a space after the day for the start of a time.
        timed = fill("CASE WHEN NOT endswith(x, ' ') THEN moment END", x=x, moment=moment)
        value = cast(moment, DATE) if type == DATE else timed
    else:
        plain, odd = _NUMBER + f"|{_FLOAT_WORD}" * (type == FLOAT), _ODD_NUMBER
        bare = fill(r"regexp_replace(x, '\s', '')", x=x)
        # Straight to an integer, Spark would take no fraction.
        value = try_cast(try_cast(bare, decimal(MAX_PRECISION, 0)) if type == INTEGER else bare, type)
    doubt = failure(
        quoted(x), f" is spelled in a way that Spark cannot read as {_noun(type)} Clean it up first."
    )
    return fill(
        "CASE WHEN regexp_like(x, plain) THEN value WHEN regexp_like(x, odd) THEN doubt END",
        x=x,
        plain=plain,
        value=value,
        odd=odd,
        doubt=exp.Null() if guarded else doubt,
    )
