"""How many entities a tag gives a value, and of how many."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from django.core.cache import cache

from tags.entities.definition import Population
from tags.entities.frames import distinct_ids
from tags.entities.inputs import Inputs, Reader
from tags.entities.populations import population_plan
from tags.entities.references import entity_jobs
from tags.models import Tag
from workbench.catalog.reading import Snapshot
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, IsNull, Not
from workbench.engine.plan import Aggregate, Filter, Function, Join, Measure, Plan, Project
from workbench.engine.relation import Relation
from workbench.projects.models import Project as Home
from workbench.projects.models import User

KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Coverage:
    covered: int
    total: int
    of_population: bool = False
    outside: int = 0
    """Those with a value whom the population does not have."""

    @property
    def missing(self) -> int:
        return self.total - self.covered

    @property
    def share(self) -> str:
        """Rounded so that 100% means all, and 0% none. Nothing where there is no whole to be a part of."""
        if not (self.of_population or self.missing):
            return ""
        if self.covered in (0, self.total):
            return "100%" if self.covered else "0%"
        return f"{min(max(self.covered / self.total, 0.001), 0.999):.1%}"


def count(plan: Plan, budget: Budget) -> int:
    return rows(Aggregate(plan, (), (Measure.of(Function.COUNT, None),)), budget=budget)[0][0]


def population_of_type(project: Home, type_code: str) -> Population | None:
    job = entity_jobs(project, type_code).select_related("published").first()
    return job.shown.definition.population if job else None


def everyone(population: Population | None, inputs: Inputs) -> Plan | None:
    """None too if the user may not read it, or it has no rows for the date."""
    with suppress(UserError):
        return population_plan(population, inputs)
    return None


def measure(tag: Relation, population: Plan | None, budget: Budget, ranged: Plan | None = None) -> Coverage:
    """With no population, the whole is the entities that it `ranged` over, or else those with a row."""
    id, value = tag.plan.columns
    valued = distinct_ids(Filter(tag.plan, Not(IsNull(value))), id)
    covered = count(valued, budget)
    if population is None or population.columns[0].type != id.type:
        return Coverage(covered, count(ranged or distinct_ids(tag.plan, id), budget))
    key = Column.new(id.type)
    known = Project(population, ((key, population.columns[0]),))
    inside = count(Join(valued, known, "semi", ((id, key),)), budget)
    return Coverage(inside, count(population, budget), True, covered - inside)


def of_result(user: User, tag: Tag, snapshot: Snapshot, budget: Budget) -> Coverage:
    assert snapshot.version.business_date
    reader = Reader(user, tag.project, snapshot.version.business_date)
    # A share of the population would pass the rows that a grant hides off as entities with no value.
    stated = None if snapshot.limits.rows else population_of_type(tag.project, str(tag.traits.entity_type))
    population = everyone(stated, reader)
    read = [snapshot, *reader.snapshots.values()]
    versions = [
        (
            each.version.pk,
            each.version.created_at,
            each.version.amended,
            each.dataset.view_fields,
            each.limits,
        )
        for each in read
    ]
    key = sha256(repr((user.pk, population and stated, versions)).encode()).hexdigest()
    if not all(each.limits.is_whole for each in read):
        return measure(snapshot.relation, population, budget)
    found = cache.get_or_set(key, lambda: measure(snapshot.relation, population, budget), KEPT_SECONDS)
    assert found
    return found
