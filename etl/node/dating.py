"""The days of an input that a node's filter covers, where that depends on the business date."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from scheduling.kinds import DatedInput
from workbench.engine.conditions import AllOf, Node, Op, Test
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros

FORMATS = {"yyyymmdd": "%Y%m%d", "yyyy-mm-dd": "%Y-%m-%d"}
DAY = timedelta(days=1)


def dated_input(reference: str, condition: Node, macros: Macros) -> DatedInput | None:
    """From the first field whose last day a macro sets."""
    limits: dict[str, list[tuple[date | None, date | None, str]]] = {}
    for test in _required(condition):
        with suppress(UserError, OverflowError):
            texts = [macros.expand(text) for text in test.texts]
            days = list(filter(None, map(_day, texts)))
            if texts != test.texts and len(days) == len(texts):
                limits.setdefault(test.field, []).append(
                    (*_span(test.op, days[0][0], days[-1][0]), days[0][1])
                )
    for field, spans in limits.items():
        if lasts := [last for _, last, _ in spans if last]:
            first = max((first for first, _, _ in spans if first), default=None)
            return DatedInput(reference, field, spans[0][2], ((first, min(lasts)),))
    return None


def _required(condition: Node) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    elif isinstance(condition, AllOf):
        for member in condition.all:
            yield from _required(member)


def _day(text: str) -> tuple[date, str] | None:
    """With the format in which the text spells it."""
    for format, pattern in FORMATS.items():
        with suppress(ValueError):
            if len(text) == len(format):
                return datetime.strptime(text, pattern).date(), format
    return None


def _span(op: Op, first: date, last: date) -> tuple[date | None, date | None]:
    spans = {
        Op.EQ: (first, last),
        Op.BETWEEN: (first, last),
        Op.GE: (first, None),
        Op.GT: (first + DAY, None),
        Op.LE: (None, last),
        Op.LT: (None, last - DAY),
    }
    return spans.get(op, (None, None))
