"""Which of our seven types a result has, or why it cannot be stored."""

from sqlglot import exp

from workbench.engine.language.ducktypes import our_type
from workbench.engine.language.refusals import refusal
from workbench.engine.types import Type
from workbench.engine.words import gettext


def result_type(duck_type: str, subject: str, at: exp.Expr | None) -> Type:
    if type := our_type(duck_type):
        return type
    if duck_type.endswith("]"):
        what, advice = (
            gettext("a list"),
            gettext("Take one item, as in list[1], or join them with array_to_string(list, ',')."),
        )
    elif duck_type == "INTERVAL":
        what, advice = (
            gettext("a length of time"),
            gettext("Count it in a unit, as in date_diff('hour', start, finish)."),
        )
    elif duck_type == "BLOB":
        what, advice = gettext("binary data"), gettext("Turn it into text with hex() or base64().")
    elif duck_type.startswith(("STRUCT", "MAP", "TUPLE")):
        what, advice = gettext("several values in one"), gettext("Take one of them.")
    else:
        what, advice = (
            gettext("of the type {duck_type}").format(duck_type=duck_type.lower()),
            gettext("Turn it into text with CAST(… AS TEXT)."),
        )
    raise refusal(
        gettext("{subject} is {what}, which a field cannot hold. {advice}").format(
            subject=subject, what=what, advice=advice
        ),
        at,
    )
