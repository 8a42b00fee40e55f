"""How many members an audience has had, and how many each group has."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from django.db.models import F, Window
from django.db.models.functions import DenseRank
from django.utils.translation import gettext

from workbench.catalog import reading
from workbench.catalog.models import Version
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.plan import Aggregate, Function, Measure
from workbench.engine.relation import Relation
from workbench.projects.models import Project, User

_WIDTH, _HEIGHT = 90, 22


@dataclass(frozen=True)
class Trend:
    sizes: dict[date, int]
    """The earliest first."""

    @property
    def day(self) -> date:
        return max(self.sizes)

    @property
    def size(self) -> int:
        return self.sizes[self.day]

    @property
    def change(self) -> str:
        """Since the result before."""
        *before, last = self.sizes.values()
        return "" if not before else f"{last - before[-1]:+,}" if last != before[-1] else gettext("no change")

    @property
    def points(self) -> str:
        """Of a small line, whose foot is 0."""
        top, steps = max(*self.sizes.values(), 1), max(len(self.sizes) - 1, 1)
        return " ".join(
            f"{_WIDTH * at / steps:.1f},{_HEIGHT - _HEIGHT * size / top:.1f}"
            for at, size in enumerate(self.sizes.values())
        )


def trends(user: User, project: Project, codes: Iterable[str], dates: int) -> dict[str, Trend]:
    """In one query, of those that the user may read in full and that have a result."""
    found = Version.objects.filter(dataset__in=reading.readable(user).filter(project=project, code__in=codes))
    age = Window(DenseRank(), partition_by="dataset", order_by=F("business_date").desc())
    recent = found.annotate(age=age).filter(age__lte=dates).order_by("business_date", "number")
    sizes: dict[str, dict[date, int]] = defaultdict(dict)
    for code, day, size in recent.values_list("dataset__code", "business_date", "rows"):
        assert day
        sizes[code][day] = size
    return {code: Trend(each) for code, each in sizes.items()}


def of_groups(groups: Relation, budget: Budget) -> list[tuple[str, int]]:
    counted = Aggregate(groups.plan, (groups.column("group"),), (Measure.of(Function.COUNT, None),))
    return sorted((name, size) for name, size in rows(counted, budget=budget))
