"""A translated expression, and the types that it may have."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot import exp

from workbench.engine.errors import UserError
from workbench.engine.language.binding import Unbound, describe, sql_of
from workbench.engine.language.calls import call, called
from workbench.engine.language.ducktypes import NULL, duck_name, our_type
from workbench.engine.language.refusals import refusal
from workbench.engine.types import INTEGER, MAX_PRECISION, TEXT, Type, decimal
from workbench.engine.words import gettext

WIDE_INTEGER = decimal(MAX_PRECISION, 0)
_WHOLE = {"TINYINT": INTEGER, "SMALLINT": INTEGER, "INTEGER": INTEGER, "HUGEINT": WIDE_INTEGER}


@dataclass(frozen=True)
class Term:
    tree: exp.Expr
    duck_type: str
    """The type that DuckDB gives it. The tree has the Spark type that stands for that."""
    constant: str | None = None
    """Its value, if it is a constant text."""

    @property
    def type(self) -> Type:
        return type_for(self.duck_type)

    @property
    def is_null(self) -> bool:
        return self.duck_type == NULL


def type_for(duck_type: str) -> Type:
    if duck_type == NULL:
        return TEXT
    type = our_type(duck_type)
    if duck_type in _WHOLE or (type and duck_name(type) == duck_type):
        return _WHOLE.get(duck_type) or type or TEXT
    raise Unsupported(gettext("The type {type}"), type=duck_type)


def common_type(terms: Iterable[Term]) -> str:
    """That in which DuckDB would give one of them. A constant text takes the type of the others."""
    known = [term for term in terms if not term.is_null]
    types = sorted({term.duck_type for term in [each for each in known if each.constant is None] or known})
    if len(types) < 2:
        return types[0] if types else NULL
    nulls = (exp.Cast(this=exp.Null(), to=exp.Var(this=type)) for type in types)
    try:
        return describe(sql_of(exp.select(call("coalesce", *nulls))))[0][1]
    except Unbound:
        raise Unsupported(
            gettext("Mixing the types {types}"),
            gettext("Give them one type with CAST."),
            types=", ".join(types),
        ) from None


class Unsupported(Exception):
    """The nearest node that is being translated is blamed for it. With no subject, it is named too."""

    def __init__(self, subject: str = "", advice: str = "", **values: object) -> None:
        self.subject, self.advice = subject.format(**values), advice.format(**values)

    def at(self, node: exp.Expr) -> UserError:
        cause = gettext(
            "{subject} cannot be used in a project that runs on Spark, where the result could differ."
        )
        return refusal(f"{cause.format(subject=self.subject or _name_of(node))} {self.advice}".strip(), node)


def _name_of(node: exp.Expr) -> str:
    if isinstance(node, exp.Window | exp.Filter | exp.WithinGroup):
        return _name_of(node.this)
    # Fields and tables have internal names by now.
    bare = node.transform(lambda part: exp.var("…") if _is_internal(part) else part)
    spelled = called(node) or bare.sql("duckdb")
    return f"“{spelled[:60]}{'…' * (len(spelled) > 60)}”"


def _is_internal(part: exp.Expr) -> bool:
    return isinstance(part, exp.Column) or (
        isinstance(part, exp.Table) and isinstance(part.parent, exp.From | exp.Join)
    )


def allow(node: exp.Expr, *clauses: str) -> None:
    """Refuses a node that has any other clause."""
    for name, value in node.args.items():
        if value and name not in clauses:
            first = value[0] if isinstance(value, list) else value
            raise Unsupported().at(first if isinstance(first, exp.Expr) else node)
