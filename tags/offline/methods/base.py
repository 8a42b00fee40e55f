from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date
from typing import Generic, TypeVar

from scheduling.code import Code
from scheduling.context import RunContext
from scheduling.kinds import DatedInput, Output, Part, Sources, Use
from tags.offline.definitions import OfflineDefinition
from workbench.catalog.datasets import Note
from workbench.engine.errors import Finding
from workbench.engine.lineage import Flow
from workbench.engine.types import Field
from workbench.projects.models import Project, User
from workbench.ui.words import Words

D = TypeVar("D", bound=OfflineDefinition)


class Method(ABC, Generic[D]):
    """The part of the job kind that differs by method."""

    label: Words

    @abstractmethod
    def inputs(self, definition: D) -> list[Use]: ...

    @abstractmethod
    def check(self, definition: D, project: Project, sources: Sources) -> list[Finding]: ...

    @abstractmethod
    def structure(
        self, definition: D, project: Project, sources: Sources
    ) -> tuple[tuple[Field, ...], dict[str, Note]]:
        """The result's fields, and their notes."""

    @abstractmethod
    def lineage(self, definition: D, project: Project, sources: Sources) -> Iterable[Flow]: ...

    @abstractmethod
    def fields_read(self, definition: D, project: Project, sources: Sources) -> dict[str, set[str]]: ...

    @abstractmethod
    def run(self, definition: D, context: RunContext) -> Output: ...

    @abstractmethod
    def expandable(self, definition: D) -> object: ...

    def parts(self, definition: D) -> list[Part]:
        return []

    def code(self, definition: D) -> list[Code]:
        return []

    def declared(self, definition: D) -> dict[str, str]:
        return {}

    def dated_inputs(self, definition: D, day: date) -> list[DatedInput]:
        return []

    def suggest_date(self, definition: D, project: Project, user: User) -> date:
        return project.yesterday()
