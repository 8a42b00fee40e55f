"""Brings a result into one of our seven types, or says why it cannot be stored."""

from sqlglot import exp

from workbench.engine.language.calls import call
from workbench.engine.language.ducktypes import duck_name, our_type
from workbench.engine.language.refusals import refusal
from workbench.engine.sql.terms import cast, when
from workbench.engine.types import FLOAT, Type

_NOT_FINITE = "A result overflows a float, or is no number, like the square root of a negative."


def result_type(duck_type: str, subject: str, at: exp.Expr | None) -> Type:
    if type := our_type(duck_type):
        return type
    if duck_type.endswith("]"):
        what, advice = "a list", "Take one item, as in list[1], or join them with array_to_string(list, ',')."
    elif duck_type == "INTERVAL":
        what, advice = "a length of time", "Count it in a unit, as in date_diff('hour', start, finish)."
    elif duck_type == "BLOB":
        what, advice = "binary data", "Turn it into text with hex() or base64()."
    elif duck_type.startswith(("STRUCT", "MAP", "TUPLE")):
        what, advice = "several values in one", "Take one of them."
    else:
        what, advice = f"of the type {duck_type.lower()}", "Turn it into text with CAST(… AS TEXT)."
    raise refusal(f"{subject} is {what}, which a field cannot hold. {advice}", at)


def conformed(term: exp.Expr, duck_type: str, type: Type) -> exp.Expr:
    if duck_type != duck_name(type):
        term = cast(term, type)
    if type != FLOAT:
        return term
    not_finite = exp.Not(this=call("isfinite", term.copy()))
    return when(not_finite, call("error", exp.Literal.string(_NOT_FINITE)), term)
