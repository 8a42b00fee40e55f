"""A tag's distribution over its latest business dates."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from typing import Any

from django.utils.translation import gettext

from workbench.catalog import datasets, reading
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import And, Column, Compare, Expression, In, IsNull, Not
from workbench.engine.plan import Aggregate, Function, Measure
from workbench.engine.profiles import Profile, profile
from workbench.projects.models import User
from workbench.ui.cells import Heading

DATES = 30
LINES = 5


@dataclass(frozen=True)
class Trend:
    days: list[date]
    series: dict[str, list[int]]

    @property
    def config(self) -> str:
        return json.dumps({"labels": list(map(str, self.days)), "series": self.series, "unit": "rows"})

    @property
    def table(self) -> list[tuple[date, tuple[int, ...]]]:
        return list(zip(self.days, zip(*self.series.values(), strict=True), strict=False))


def trend(user: User, tag: Dataset, until: date | None, budget: Budget) -> Trend:
    """The groups are those of the last date, so that the lines can be compared."""
    last = reading.read(user, tag, until)
    assert last.version.business_date
    heading = datasets.headings(tag, last.relation.fields)[-1]
    found = profile(last.relation, "value", budget)
    days = [day for day in reading.business_dates(user, tag) if day <= last.version.business_date][:DATES]
    counted: dict[date, Any] = {}
    for day in reversed(days):
        with suppress(reading.NoRows):
            relation = reading.read(user, tag, day).relation
            if (value := relation.column("value")).type.kind is heading.type.kind:
                measures = (
                    Measure.of(Function.COUNT, None, test) for _, test in _groups(found, heading, value)
                )
                counted[day] = rows(Aggregate(relation.plan, (), tuple(measures)), budget=budget)[0]
    names = [name for name, _ in _groups(found, heading, last.relation.column("value"))]
    series: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        counts = [each[at] for each in counted.values()]
        if any(counts):
            series[f"{name} ({at + 1})" if name in series else name] = counts
    return Trend(list(counted), series)


def _groups(found: Profile, heading: Heading, value: Column) -> list[tuple[str, Expression]]:
    is_ordered = (heading.type.is_number or heading.type.is_temporal) and not heading.labels
    if not found.bars:
        return [(gettext("With a value"), Not(IsNull(value)))]
    if found.shape == "histogram" or (is_ordered and len(found.bars) > LINES):
        return _ranges(found, heading, value)
    bars = sorted(found.bars, key=lambda bar: -bar.count)
    top: list[Any] = [bar.low for bar in bars[: LINES - (len(bars) > LINES)]]
    groups: list[tuple[str, Expression]] = [
        (heading.cell(each).label or heading.text(each), Compare("eq", value, each)) for each in top
    ]
    return [*groups, (gettext("Other values"), Not(In(value, tuple(top))))]


def _ranges(found: Profile, heading: Heading, value: Column) -> list[tuple[str, Expression]]:
    """Cut at the edges of bars that are nearest to the quartiles."""
    below = list(zip(accumulate(bar.count for bar in found.bars), found.bars[1:], strict=False))
    total = found.rows - found.nulls
    edges: list[Any] = []
    for quarter in (1, 2, 3) if below else ():
        gaps = [abs(count - total * quarter / 4) for count, _ in below]
        if (edge := below[gaps.index(min(gaps))][1].low) not in edges:
            edges.append(edge)
    if not edges:
        return [(gettext("With a value"), Not(IsNull(value)))]
    said = heading.text
    return [
        (gettext("Under {edge}").format(edge=said(edges[0])), Compare("lt", value, edges[0])),
        *(
            (
                gettext("{low} to under {high}").format(low=said(low), high=said(high)),
                And((Compare("ge", value, low), Compare("lt", value, high))),
            )
            for low, high in pairwise(edges)
        ),
        (gettext("From {edge}").format(edge=said(edges[-1])), Compare("ge", value, edges[-1])),
    ]
