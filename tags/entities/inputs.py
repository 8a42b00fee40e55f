"""Where a tag or an audience gets its rows: in a check, in a run, or on a user's page."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date

from scheduling import parameters
from scheduling.context import RunContext
from scheduling.kinds import Sources
from tags.entities.dates import read_for
from tags.entities.references import traits_of_each
from tags.models import Traits
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.engine.withholding import fields_needed
from workbench.projects.models import Project, User


class Inputs(ABC):
    """Each is opened once, so that all that is built on it sees one version."""

    def __init__(self, project: Project, macros: Macros, expected: Iterable[str] = ()) -> None:
        """The traits of the `expected` references are fetched together."""
        self.project, self.macros, self._expected = project, macros, set(expected)
        self.opened: dict[str, Relation] = {}
        self.snapshots: dict[str, reading.Snapshot] = {}
        self._traits: dict[str, Traits | None] = {}

    def rows(self, reference: str) -> Relation:
        if reference not in self.opened:
            self.opened[reference] = self._open(reference)
        return self.opened[reference]

    def traits(self, reference: str) -> Traits | None:
        if reference not in self._traits:
            self._traits |= traits_of_each(self.project, {reference, *self._expected} - set(self._traits))
        return self._traits[reference]

    def has_several(self, tag: str) -> bool:
        """Rows that an earlier revision made may have several values, though the tag now has one."""
        if (traits := self.traits(tag)) is None or traits.several or traits.method == "metric":
            return bool(traits and traits.several)
        self.rows(tag)
        number = self.snapshots[tag].version.revision if tag in self.snapshots else None
        made_by = traits.job.revisions.filter(number=number).first() if number else None
        return bool(made_by and made_by.data.get("top", 1) > 1)

    def has_groups(self, audience: str) -> bool:
        traits = self.traits(audience)
        return bool(traits and traits.job.shown.data.get("split"))

    @abstractmethod
    def _open(self, reference: str) -> Relation: ...


class Structures(Inputs):
    """Fields with no rows."""

    def __init__(self, project: Project, sources: Sources) -> None:
        super().__init__(project, parameters.macros_to_check(project.yesterday()), sources)
        self._sources = sources

    def has_groups(self, audience: str) -> bool:
        return False

    def fields_read(self, results: Iterable[Relation]) -> dict[str, set[str]]:
        return fields_needed((rows.plan for rows in results), self.opened.items())

    def _open(self, reference: str) -> Relation:
        return reading.structure(self._sources[reference])


class OfRun(Inputs):
    def __init__(self, context: RunContext) -> None:
        super().__init__(context.run.job.project, context.macros)
        self._context = context

    @property
    def datasets(self) -> list[Dataset]:
        return [snapshot.dataset for snapshot in self.snapshots.values()]

    def _open(self, reference: str) -> Relation:
        self.snapshots[reference] = self._context.read(reference)
        return self.snapshots[reference].relation


class Reader(Inputs):
    """What a run for the date would read, as far as the user may."""

    def __init__(
        self,
        user: User,
        project: Project,
        day: date,
        found: Sources | None = None,
        batch: reading.Batch | None = None,
    ) -> None:
        """`found` has the datasets that were already found for this user, and `batch` what was read."""
        self.user, self.day, self._found = user, day, found or {}
        super().__init__(project, parameters.macros_for(day, readers=[user]), self._found)
        self._batch = batch or reading.Batch(user, [])

    def _open(self, reference: str) -> Relation:
        dataset = self._found.get(reference) or reading.find_dataset(self.user, self.project, reference)
        self.snapshots[reference] = read_for(self._batch, dataset, self.day).for_plans()
        return self.snapshots[reference].relation
