"""How many entities a type has, and whom its suppression rule keeps out of every audience."""

from dataclasses import dataclass
from datetime import date

from tags.entities.definition import EntityDefinition
from tags.entities.evaluation import prepare
from tags.entities.frames import Frame
from tags.entities.populations import population_plan
from tags.entities.references import nodes_in
from tags.entities.truth import FALSE, combined, holds
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, IsNull
from workbench.engine.plan import Aggregate, Function, Measure, Project
from workbench.engine.types import BOOLEAN
from workbench.projects.models import Project as Home
from workbench.projects.models import User


@dataclass(frozen=True)
class Census:
    day: date
    entities: int
    """The population, or else every ID that the rule's tags have."""
    matched: int
    unknown: int
    """Suppressed too, since a NULL keeps the rule from being false."""
    suppresses_strangers: bool
    """With no population: an ID that the rule's tags lack is suppressed too, and is not counted here."""

    @property
    def suppressed(self) -> int:
        return self.matched + self.unknown

    @property
    def reachable(self) -> int:
        return self.entities - self.suppressed


def census(user: User, project: Home, definition: EntityDefinition, budget: Budget) -> Census | None:
    """On the latest business date. None for a type with neither a population nor a rule."""
    if not (definition.population or definition.suppress):
        return None
    definition, reader = prepare(user, project, definition, None)
    frame, rule, place = (
        Frame(reader, population_plan(definition.population, reader)),
        definition.suppress,
        ("suppress",),
    )
    test = combined(rule, place, frame.tests(nodes_in(rule, place))) if rule else FALSE
    truth = Column.new(BOOLEAN)
    measures = tuple(Measure.of(Function.COUNT, None, where) for where in (None, truth, IsNull(truth)))
    entities, matched, unknown = rows(
        Aggregate(Project(frame.build()[0], ((truth, test),)), (), measures), budget=budget
    )[0]
    strangers = not definition.population and holds(test, frame.zeros) is not False
    return Census(reader.day, entities, matched, unknown, strangers)
