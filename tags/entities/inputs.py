"""Where a tag or an audience gets its rows: in a check, in a run, or on a user's page."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date

from scheduling import parameters
from scheduling.context import RunContext
from scheduling.kinds import Sources, Use
from scheduling.lineage import name_for, writers_of
from scheduling.readiness import result_is_owed
from tags.entities.references import traits_of
from tags.models import Traits
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.engine.withholding import fields_needed
from workbench.projects.models import Project, User

DATES_TRIED = 31


class Inputs(ABC):
    """Each is opened once, so that all that is built on it sees one version."""

    def __init__(self, project: Project, macros: Macros) -> None:
        self.project, self.macros = project, macros
        self.opened: dict[str, Relation] = {}
        self.snapshots: dict[str, reading.Snapshot] = {}
        self._traits: dict[str, Traits | None] = {}

    def rows(self, reference: str) -> Relation:
        if reference not in self.opened:
            self.opened[reference] = self._open(reference)
        return self.opened[reference]

    def traits(self, reference: str) -> Traits | None:
        if reference not in self._traits:
            self._traits[reference] = traits_of(self.project, reference)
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
        super().__init__(project, parameters.macros_to_check(project.yesterday()))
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

    def __init__(self, user: User, project: Project, day: date) -> None:
        super().__init__(project, parameters.macros_for(day, readers=[user]))
        self.user, self.day = user, day
        self.found: dict[str, Dataset] = {}
        """The datasets that were already found for this user, by reference."""

    def _open(self, reference: str) -> Relation:
        dataset = self.found.get(reference) or reading.find_dataset(self.user, self.project, reference)
        self.snapshots[reference] = read_for(self.user, dataset, self.day).for_plans()
        return self.snapshots[reference].relation


def read_for(user: User, dataset: Dataset, day: date) -> reading.Snapshot:
    """An earlier result stands in only for one that was never planned. Otherwise it raises `NoRows`."""
    snapshot = reading.read_as_of(user, dataset, day)
    if (found := snapshot.version.business_date) and found < day:
        for writer in writers_of([dataset]):
            if result_is_owed(writer, day):
                raise reading.NoRows(
                    f"{name_for(user, writer)} has no result for {day}, though one is planned. Run it first."
                )
    return snapshot


def latest_date(user: User, project: Project, uses: Iterable[Use]) -> date:
    """The latest business date for which all of them can be read. Raises `NoRows` if there is none."""
    return latest_date_of(user, project, {reading.find_dataset(user, project, use.reference) for use in uses})


def latest_date_of(user: User, project: Project, named: Iterable[Dataset]) -> date:
    dated = list({dataset.stored: dataset for dataset in named if dataset.per_date}.values())
    days = {day for dataset in dated for day in reading.business_dates(user, dataset)[:DATES_TRIED]}
    errors = []
    for day in sorted(days, reverse=True)[:DATES_TRIED] or [project.yesterday()]:
        try:
            found = [read_for(user, dataset, day) for dataset in dated]
        except reading.NoRows as error:
            errors.append(error)
        else:
            return day if any(each.version.rows for each in found) else _with_rows(user, dated, day)
    raise errors[0]


def _with_rows(user: User, dated: list[Dataset], empty: date) -> date:
    """Nightly runs over old data leave empty results after the last that is worth looking at."""
    day = max(filter(None, (reading.latest_date_with_rows(user, each) for each in dated)), default=empty)
    try:
        for dataset in dated:
            read_for(user, dataset, day)
    except reading.NoRows:
        return empty
    return day
