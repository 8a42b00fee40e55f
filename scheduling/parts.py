"""Functions, resources and templates are jobs that never run, so they have drafts, revisions and grants."""

from collections.abc import Sequence
from typing import TypeVar

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.kinds import JobKind, Result, Sources, Use
from workbench.catalog.datasets import Declaration
from workbench.engine.errors import UserError
from workbench.projects.models import Project

D = TypeVar("D", bound=JobDefinition)


class PartKind(JobKind[D]):
    computes = False
    is_part = True

    def inputs(self, definition: D) -> list[Use]:
        return []

    def outputs(self, definition: D) -> list[Use]:
        return []

    def declare(self, definition: D, project: Project, sources: Sources) -> list[Declaration]:
        return []

    def run(self, definition: D, context: RunContext) -> Sequence[Result]:
        raise UserError(f"A {self.label.lower()} has nothing to run. Run a job that uses it.")
