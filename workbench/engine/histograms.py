"""Round edges for a histogram's bars."""

import itertools
import math
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal, localcontext
from typing import Any

from workbench.engine.types import Kind, Type
from workbench.engine.values import EXACT

MAX_BARS = 18
"""Two open-ended bars may come on top of these."""

_MONDAY = datetime.min
_CLOCK_STEPS = (
    *(timedelta(seconds=count) for count in (1, 2, 5, 10, 15, 30)),
    *(timedelta(minutes=count) for count in (1, 2, 5, 10, 15, 30)),
    *(timedelta(hours=count) for count in (1, 2, 3, 6, 12)),
)
_DAY_STEPS = tuple(timedelta(count) for count in (1, 2, 7, 14))
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)))


def round_edges(low: Any, high: Any, type: Type) -> list[Any]:
    """From one at or below `low` to one above `high`. An end is None if the type has no such value."""
    if type.is_number:
        with localcontext(EXACT):
            return _number_edges(Decimal(str(low)), Decimal(str(high)), type)
    if type.kind is Kind.TIMESTAMP:
        return _time_edges(low, high, _CLOCK_STEPS + _DAY_STEPS)
    first, last = (datetime.combine(day, datetime.min.time()) for day in (low, high))
    return [edge and edge.date() for edge in _time_edges(first, last, _DAY_STEPS)]


def _number_edges(low: Decimal, high: Decimal, type: Type) -> list[Any]:
    power = (high - low).adjusted() - 2
    steps = _round_steps(power if type.kind is Kind.FLOAT else max(power, -type.scale))
    step = next(step for step in steps if math.floor(high / step) - math.floor(low / step) < MAX_BARS)
    edges = [count * step for count in range(math.floor(low / step), math.floor(high / step) + 2)]
    if type.kind is Kind.FLOAT:
        return [edge if math.isfinite(edge) else None for edge in dict.fromkeys(map(float, edges))]
    if type.kind is Kind.INTEGER:
        return [int(edge) for edge in edges]
    return [edge.quantize(Decimal(1).scaleb(-type.scale)) for edge in edges]


def _round_steps(first_power: int) -> Iterator[Decimal]:
    return (Decimal(digit).scaleb(power) for power in itertools.count(first_power) for digit in (1, 2, 5))


def _time_edges(low: datetime, high: datetime, steps: tuple[timedelta, ...]) -> list[datetime | None]:
    for step in steps:
        first, last = (low - _MONDAY) // step, (high - _MONDAY) // step
        if last - first < MAX_BARS:
            shifts = (count * step for count in range(first, last + 2))
            return [_MONDAY + shift if shift <= datetime.max - _MONDAY else None for shift in shifts]
    start, end = (moment.year * 12 + moment.month - 1 for moment in (low, high))
    months = next(months for months in _MONTH_STEPS if end // months - start // months < MAX_BARS)
    return [_month(count * months) for count in range(start // months, end // months + 2)]


def _month(number: int) -> datetime | None:
    year, month = divmod(number, 12)
    return datetime(year, month + 1, 1) if date.min.year <= year <= date.max.year else None
