"""The histogram on which the edges of bands are set. Dates count days from the business date."""

import re
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import Any

from tags.entities.frames import Frame
from tags.entities.inputs import Reader
from tags.entities.tag_conditions import TagChoice
from tags.tagging import coverage
from workbench.catalog import reading
from workbench.engine.plan import Project as Computed
from workbench.engine.profiles import profile
from workbench.engine.relation import Relation
from workbench.engine.types import Kind
from workbench.engine.values import value_text
from workbench.projects.models import Project, User
from workbench.ui.budgets import preview_budget


def edge_of(typed: str) -> str:
    found = re.fullmatch(r"([0-9]{1,6}) days? ago", typed, re.IGNORECASE)
    return f"${{yyyy-MM-dd-{int(found[1])}}}" if found else typed


def edge_in_words(edge: Any, ago: str = "{days} days ago") -> str:
    """By default as it is typed, which is in English."""
    found = re.fullmatch(r"\$\{yyyy-MM-dd-([0-9]+)\}", text := value_text(edge))
    return ago.format(days=found[1]) if found else text


@dataclass(frozen=True)
class Histogram:
    stops: list[float]
    """Where each bar begins, and where the last ends."""
    counts: list[int]
    is_whole: bool
    day: date | None
    """The business date, if the values are dates."""

    def config(self) -> dict[str, Any]:
        day = self.day and self.day.isoformat()
        return {"stops": self.stops, "counts": self.counts, "whole": self.is_whole, "day": day}

    def thirds(self) -> list[str]:
        """The edges between bars that come nearest to three groups of one size."""
        below = dict(zip(self.stops[1:-1], accumulate(self.counts), strict=False)) or {self.stops[-1]: 0}
        shares = (sum(self.counts) * third / 3 for third in (1, 2))
        nearest = {min(below, key=lambda stop: abs(below[stop] - share)) for share in shares}
        if len(nearest) == 1:
            nearest |= set([stop for stop in below if stop > max(nearest)][:1])
        return [self._spelled(stop) for stop in sorted(nearest)]

    def edge_after(self, typed: str) -> str:
        try:
            last = -float(typed.split()[0]) if self.day else float(typed)
        except (ValueError, IndexError):
            return ""
        return next((self._spelled(stop) for stop in self.stops if stop > last), "")

    def _spelled(self, stop: float) -> str:
        return f"{max(-round(stop), 0)} days ago" if self.day else f"{stop:.15g}"


def of(user: User, project: Project, tag: TagChoice, over_population: bool) -> Histogram | None:
    """On the latest date that has rows, and as bands read the tag: a count or a sum of nothing is 0."""
    latest = reading.read(user, tag.dataset, reading.latest_date_with_rows(user, tag.dataset))
    type = latest.relation.column("value").type
    if not (type.is_number or type.is_temporal):
        return None
    reader = Reader(user, project, latest.version.business_date or project.yesterday())
    traits = reader.traits(tag.reference) if over_population else None
    entity_type = traits.entity_type if traits else None
    population = coverage.population_of_type(project, entity_type.code) if entity_type else None
    frame = Frame(reader, coverage.everyone(population, reader))
    value = frame.value(tag.reference)
    values = Relation(Computed(frame.build()[0], ((value, value),)), ("value",))
    if not (found := profile(values, "value", preview_budget())).bars:
        return None
    day = reader.day if type.is_temporal else None

    def place(value: Any) -> float:
        value = value.date() if isinstance(value, datetime) else value
        return (value - day).days if day else float(value)

    starts = [place(found.low if bar.low is None else bar.low) for bar in found.bars]
    is_whole, last = type.is_temporal or type.kind is Kind.INTEGER, place(found.high)
    end = last + 1 if is_whole or last <= starts[-1] else last
    return Histogram([*starts, end], [bar.count for bar in found.bars], is_whole, day)
