"""Which of our seven types a result has, or why it cannot be stored."""

from sqlglot import exp

from workbench.engine.language.ducktypes import our_type
from workbench.engine.language.refusals import refusal
from workbench.engine.types import Type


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
