"""The day of a source's row, and sets of days."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from django.utils.translation import gettext, ngettext

from workbench.engine.dateformats import DateFormat
from workbench.engine.expressions import Day, Expression, ParseDay
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, TEXT, TIMESTAMP

Span = tuple[date | None, date]
"""Both ends are included. All history has no first day."""

DAY = timedelta(days=1)
SPANS_NAMED = 5


def day_of(source: Relation, field: str, format: str | None) -> Expression | None:
    """None if the source has no such field, or none that holds dates."""
    # SQL names a field in any case.
    alike = [name for name in source.names if name.casefold() == field.casefold()]
    if not alike:
        return None
    spelled = source.column(field if field in alike else alike[0])
    if spelled.type.is_temporal:
        return Day(spelled) if spelled.type == TIMESTAMP else spelled
    return ParseDay(spelled, DateFormat.parse(format)) if format and spelled.type in (TEXT, INTEGER) else None


def covers(spans: Iterable[Span], day: date) -> bool:
    return any((first or date.min) <= day <= last for first, last in spans)


def each_day(first: date, last: date) -> list[date]:
    return [first + n * DAY for n in range((last - first).days + 1)]


def name_spans(spans: Sequence[Span]) -> str:
    names = [
        gettext("all days up to {last}").format(last=last)
        if first is None
        else str(last)
        if first == last
        else gettext("{first} to {last}").format(first=first, last=last)
        for first, last in spans[:SPANS_NAMED]
    ]
    if more := sum((last - (first or last)).days + 1 for first, last in spans[SPANS_NAMED:]):
        names.append(ngettext("{count:,} more day", "{count:,} more days", more).format(count=more))
    return gettext(" and ").join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def name_days(days: Iterable[date]) -> str:
    spans: list[Span] = []
    for day in sorted(set(days)):
        first = spans.pop()[0] if spans and day - spans[-1][1] == DAY else day
        spans.append((first, day))
    return name_spans(spans)
