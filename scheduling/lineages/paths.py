"""One column's whole path: back to its sources, and on to all that is made from it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from scheduling.lineages.sight import Sight

Side = Literal["source", "target"]
OPPOSITE: dict[Side, Side] = {"source": "target", "target": "source"}


class Spot(NamedTuple):
    dataset: int
    column: str

    def __str__(self) -> str:
        return f"{self.dataset}.{self.column}"


class Step(NamedTuple):
    source: Spot
    target: Spot
    job: int


def follow(sight: Sight, start: Spot, towards: Side) -> Iterator[Step]:
    """The nearest first. It ends at a dataset that the user may not view."""
    near, frontier, seen = OPPOSITE[towards], {start}, {start}
    at = 0 if near == "source" else 1
    while frontier:
        wanted = defaultdict(set)
        for spot in frontier:
            wanted[spot.dataset].add(spot.column)
        frontier = set()
        found = sight.derivations.filter(**{f"{near}__in": list(wanted)}).order_by("pk")
        for *ends, job, pairs in found.values_list("source", "target", "job", "columns").iterator(100):
            for pair in (pair for pair in pairs if pair[at] in wanted[ends[at]]):
                yield (step := Step(Spot(ends[0], pair[0]), Spot(ends[1], pair[1]), job))
                if (far := getattr(step, towards)) not in seen:
                    seen.add(far)
                    frontier.add(far)
