"""Functions, resources and templates are jobs that never run, so they have drafts, revisions and grants."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.utils.translation import gettext

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.kinds import JobKind, Result, Sources, Use
from scheduling.models import Job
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

    def earlier(self, job: Job) -> list[D]:
        """Its other versions, which jobs may still name."""
        return []

    def parameters_reached(self, definition: D, job: Job) -> set[str]:
        """The global parameters of the code that a change to it changes, which has no review of its own."""
        users = list(job.used_by()) if job.pk else []
        for user in users:
            users += set(user.used_by()) - set(users)
        return {name for user in users for name in user.kind.global_parameters(user.shown.definition)}

    def declare(self, definition: D, project: Project, sources: Sources) -> list[Declaration]:
        return []

    def run(self, definition: D, context: RunContext) -> Sequence[Result]:
        raise UserError(
            gettext("A {label} has nothing to run. Run a job that uses it.").format(label=self.label.lower())
        )


def earlier_versions(job: Job) -> list[Any]:
    return job.kind.earlier(job) if isinstance(job.kind, PartKind) else []
