"""What a job kind supplies. Drafts, revisions, runs and schedules are written once, for all."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from workbench.catalog.datasets import Declaration
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Content
from workbench.engine.errors import Finding, Place
from workbench.engine.macros import parameters_in
from workbench.projects.models import Project, User

D = TypeVar("D", bound=JobDefinition)

Sources = Mapping[str, Dataset]
"""A definition's inputs, by the references that it uses for them."""


@dataclass(frozen=True)
class Use:
    """A dataset that a definition names, and where it does."""

    reference: str
    place: Place


@dataclass(frozen=True)
class Output:
    """What a run has made for one dataset, and from what."""

    code: str
    content: Content
    sources: list[Dataset]


@dataclass(frozen=True)
class DatedInput:
    """An input whose rows are dated, and the days of it that a run covers."""

    reference: str
    field: str
    format: str | None
    spans: tuple[tuple[date | None, date], ...]
    """Both ends are included. All history has no first day."""


class JobKind(ABC, Generic[D]):
    name: str
    label: str
    definition: type[D]
    list_view: str
    page_view: str
    edit_view: str
    compare_view = ""
    """A page that shows a revision's changes better than its text does, if there is one."""
    computes = True
    """False if its output is a view, which has its result as soon as its input has."""

    @abstractmethod
    def inputs(self, definition: D) -> list[Use]: ...

    def outputs(self, definition: D) -> list[Use]:
        return [Use(definition.code, ("code",))]

    @abstractmethod
    def check(self, definition: D, project: Project, sources: Sources) -> list[Finding]:
        """Works from the sources' structure, and reads no rows."""

    @abstractmethod
    def declare(self, definition: D, project: Project, sources: Sources) -> list[Declaration]:
        """The outputs of a definition that has passed its check and is being published."""

    @abstractmethod
    def run(self, definition: D, context: RunContext) -> list[Output]: ...

    def dated_inputs(self, definition: D, day: date) -> list[DatedInput]:
        return []

    def expandable(self, definition: D) -> object:
        """The parts of a definition in which macros are expanded, as JSON."""
        return None

    def parameters(self, definition: D) -> list[str]:
        return parameters_in(self.expandable(definition))

    def runs_as(self, project: Project, owner: User) -> User:
        return project.service_account

    def suggest_date(self, definition: D, job: Job, user: User) -> date:
        """The business date that someone who starts a run by hand most likely wants."""
        return job.project.yesterday()
