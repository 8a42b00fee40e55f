"""One result of an audience against another: an earlier one of its own, or another audience's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Literal

from tags.entities.dates import read_for
from tags.models import Audience
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.catalog.reading import Snapshot
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.plan import Aggregate, Function, Join, Measure
from workbench.engine.relation import Relation
from workbench.projects import access
from workbench.projects.models import User


@dataclass(frozen=True)
class Crossing:
    ours: Snapshot
    theirs: Snapshot
    both: int

    @property
    def only_ours(self) -> int:
        return self.ours.version.rows - self.both

    @property
    def only_theirs(self) -> int:
        return self.theirs.version.rows - self.both


def kept(ours: Snapshot, theirs: Snapshot, how: Literal["semi", "anti"]) -> Relation:
    """Our members who are theirs too, or who are not."""
    left, right = ours.relation.plan, theirs.relation.plan
    return Relation(Join(left, right, how, ((left.columns[0], right.columns[0]),)), ours.relation.names)


def cross(ours: Snapshot, theirs: Snapshot, budget: Budget) -> Crossing:
    both = Aggregate(kept(ours, theirs, "semi").plan, (), (Measure.of(Function.COUNT, None),))
    return Crossing(ours, theirs, rows(both, budget=budget)[0][0])


def changes(user: User, dataset: Dataset, days: Sequence[date], budget: Budget) -> list[Crossing]:
    """Each date against the next in `days`, which has the latest first."""
    results = (reading.read(user, dataset, day) for day in days)
    return [cross(later, earlier, budget) for later, earlier in pairwise(results)]


def overlaps(
    user: User, ours: Snapshot, type_code: str, budget: Budget
) -> Iterator[tuple[Audience, Crossing | UserError]]:
    """With each other audience of the entity type, on the same business date."""
    project, day = ours.dataset.project, ours.version.business_date
    assert day
    others = Audience.objects.filter(project=project, traits__entity_type__code=type_code)
    others = access.restrict(others.exclude(code=ours.dataset.code), user, access.Action.VIEW)
    batch = reading.Batch(user, [])
    for other in others.select_related("project").order_by("name"):
        try:
            # Of an audience that is read in part, nobody can say who is not in it.
            access.require(
                user, access.Action.READ, dataset := reading.find_dataset(user, project, other.code)
            )
            yield other, cross(ours, read_for(batch, dataset, day), budget)
        except UserError as error:
            yield other, error
