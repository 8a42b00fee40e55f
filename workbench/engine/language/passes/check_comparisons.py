"""Text is never compared with a number, but a macro takes the type of what it is compared with."""

import re
from collections.abc import Iterator

from sqlglot import exp

from workbench.engine.language.calls import called
from workbench.engine.language.ducktypes import is_number
from workbench.engine.language.inference import Types
from workbench.engine.language.refusals import refusal
from workbench.engine.language.substitution import macro_text, number
from workbench.engine.words import gettext, gettext_noop

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ)
_ADVICE = gettext_noop("Write a number without quotes and text with them, or change one side with CAST.")


def check_comparisons(node: exp.Expr, types: Types) -> None:
    if isinstance(node, exp.Select):
        for _, left_key, source, key in types.scopes.shared_keys(node):
            if _clash(types.of_field(left_key), types.of_field(key)):
                message = gettext(
                    "“{name}” is text on one side and a number on the other. Join with ON and CAST."
                ).format(name=key.name)
                raise refusal(message, source.join)
    for pair in list(_pairs(node)):
        for value, other in (pair, pair[::-1]):
            if (text := macro_text(value)) is not None and value.parent and macro_text(other) is None:
                value.replace(_as_type(text, types.of(other)) or value)
    for left, right in _pairs(node):
        if _clash(types.of(left), types.of(right)):
            raise refusal(
                gettext("Text cannot be compared with a number. {advice}").format(advice=gettext(_ADVICE)),
                node,
            )


def _pairs(node: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    others: list[exp.Expr] = []
    subject = node.this
    if isinstance(node, _COMPARISONS):
        others = [node.right.this if isinstance(node.right, exp.Any | exp.All) else node.right]
    elif isinstance(node, exp.Between):
        others = [node.args["low"], node.args["high"]]
    elif isinstance(node, exp.In) and not isinstance(node.parent, exp.Pivot):
        others = [node.args["query"]] if node.args.get("query") else node.expressions
    elif isinstance(node, exp.Case) and subject:
        others = [branch.this for branch in node.args["ifs"]]
    elif called(node) == "nullif" and node.expressions:
        subject, *others = node.expressions
    for other in others:
        if isinstance(subject, exp.Tuple) and isinstance(other, exp.Tuple):
            yield from zip(subject.expressions, other.expressions, strict=False)
        else:
            yield subject, other


def _clash(left: str, right: str) -> bool:
    return "VARCHAR" in (left, right) and (is_number(left) or is_number(right))


def _as_type(text: str, type: str) -> exp.Expr | None:
    if is_number(type):
        return number(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else None
    if type in ("DATE", "TIMESTAMP") and re.fullmatch("[0-9]{8}", text):
        return exp.Literal.string(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    return exp.Literal.string(text) if type else None
