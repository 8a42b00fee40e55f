"""Findings that point into the text that a user wrote."""

import difflib
from collections.abc import Iterable

from sqlglot import exp

from workbench.engine.errors import Finding, Invalid
from workbench.engine.words import gettext, gettext_noop

Span = tuple[int, int]

TOO_DEEP = gettext_noop("This is nested too deeply. Split it into several steps.")
INSIDE = "inside"
"""On the nodes that a project function has put in: the words that say which, and its line."""


def refusal(message: str, at: exp.Expr | Span | None = None) -> Invalid:
    if isinstance(at, exp.Expr):
        message, at = at.meta_get(INSIDE, "") + message, span_of(at)
    return Invalid([Finding((), message, at)])


def span_of(node: exp.Expr) -> Span | None:
    """From the first to the last character that the node's parts were read from."""
    spans = [span for part in node.walk() if (span := own_span(part))]
    return (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None


def own_span(node: exp.Expr) -> Span | None:
    if span := node.meta_get("span"):
        return span
    return (node.meta["start"], node.meta["end"] + 1) if node.meta_get("start") is not None else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1)
    return " " + gettext("Did you mean “{name}”?").format(name=folded[close[0]]) if close else ""
