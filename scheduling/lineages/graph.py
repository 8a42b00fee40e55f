"""The part of the lineage that one page shows."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice

from django.db.models import Q

from scheduling.lineages.models import Derivation
from scheduling.lineages.paths import OPPOSITE, Side, Spot, Step, follow
from scheduling.lineages.sight import Sight
from scheduling.lineages.surroundings import MAX_TABLES, around
from scheduling.models import Job
from workbench.catalog.models import Dataset

MAX_STEPS = 300
FIRST_COLUMNS = 12


@dataclass(frozen=True)
class Wishes:
    """What the viewer has chosen and opened. Datasets go by their ids."""

    chosen: Spot | None
    opened: Mapping[Side, Collection[int]]
    unfolded: Collection[int]


@dataclass(frozen=True)
class Beyond:
    """How many of a table's neighbours on one side are not drawn."""

    side: Side
    more: int
    hidden: int


@dataclass(frozen=True)
class Table:
    dataset: Dataset
    makers: list[Job | None]
    """None stands for those that the user may not view."""
    columns: list[tuple[Spot, str]]
    """Each with the kind of its type."""
    folded: int
    beyond: list[Beyond]


@dataclass(frozen=True)
class Leg:
    source: Dataset
    target: Dataset
    step: Step
    job: Job | None


class Graph:
    def __init__(self, sight: Sight, starts: list[int], wishes: Wishes) -> None:
        self.starts, self.wishes = starts, wishes
        steps = _steps(sight, wishes.chosen) if wishes.chosen else []
        spots = [*filter(None, [wishes.chosen]), *(spot for s in steps for spot in (s.source, s.target))]
        self.path = set(spots)
        wanted = around(sight, starts, [*starts[:1], *(spot.dataset for spot in spots)], wishes.opened)
        drawn, self.left_out = wanted[:MAX_TABLES], len(wanted[MAX_TABLES:])
        self._datasets = datasets = sight.datasets.in_bulk(drawn)
        self.chosen = datasets.get(wishes.chosen.dataset) if wishes.chosen else None

        touching = Derivation.objects.filter(Q(source__in=drawn) | Q(target__in=drawn))
        near = Q(pk__in=touching.values("source")) | Q(pk__in=touching.values("target"))
        self._visible = set(sight.datasets.filter(near).values_list("pk", flat=True))
        links = list(touching.order_by("pk").values_list("source", "target", "job"))
        jobs = sight.jobs({job for _, target, job in links if target in datasets})
        self._neighbours = defaultdict[tuple[int, Side], set[int]](set)
        self._makers = defaultdict[int, dict[Job | None, None]](dict)
        for source, target, job in links:
            self._neighbours[target, "source"].add(source)
            self._neighbours[source, "target"].add(target)
            self._makers[target][jobs.get(job)] = None

        self.tables = [self._table(datasets[pk]) for pk in drawn if pk in datasets]
        self.edges = sorted({link[:2] for link in links if link[0] in datasets and link[1] in datasets})
        self.legs = [
            Leg(datasets[step.source.dataset], datasets[step.target.dataset], step, jobs.get(step.job))
            for step in steps
            if step.source.dataset in datasets and step.target.dataset in datasets
        ]
        self.is_cut = len(self.legs) < len(steps) or len(steps) >= MAX_STEPS

    @property
    def lines(self) -> dict[str, object]:
        """What the page joins: tables by their ids, and columns by their spots."""
        columns = dict.fromkeys((leg.step.source, leg.step.target) for leg in self.legs)
        return {"tables": self.edges, "columns": list(columns)}

    def _table(self, dataset: Dataset) -> Table:
        pk = dataset.pk
        columns = [
            (Spot(pk, name), type.partition("(")[0])
            for at, (name, type) in enumerate(dataset.schema)
            if at < FIRST_COLUMNS or pk in self.wishes.unfolded or (pk, name) in self.path
        ]
        undrawn = {side: self._neighbours[pk, side] - self._datasets.keys() for side in OPPOSITE}
        beyond = [
            Beyond(side, len(ids & self._visible), len(ids - self._visible)) for side, ids in undrawn.items()
        ]
        return Table(dataset, list(self._makers[pk]), columns, len(dataset.schema) - len(columns), beyond)


def _steps(sight: Sight, chosen: Spot) -> list[Step]:
    """From the sources onward."""
    back, onward = (list(islice(follow(sight, chosen, side), MAX_STEPS)) for side in OPPOSITE)
    return list(dict.fromkeys([*reversed(back), *onward]))
