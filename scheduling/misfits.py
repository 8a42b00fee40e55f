"""Published jobs that no longer pass their check, as when a load has changed a table's fields."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext

from scheduling.lineage import name_for, readers_of
from scheduling.logical.definition import KIND as LOGICAL
from scheduling.models import Job
from scheduling.outputs import published_sources
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User

SHOWN_CAUSES = 5


@dataclass(frozen=True)
class Misfit:
    """In the words that one user may read. `job` is None if they may not see it."""

    job: Job | None
    name: str
    cause: str
    runs: bool = True

    def __str__(self) -> str:
        return (
            (
                gettext("The next run of {name} will fail. {cause}")
                if self.runs
                else gettext("Reading {name} will fail. {cause}")
            )
            .format(name=self.name, cause=self.cause)
            .strip()
        )


def explain(tables: Iterable[Dataset], findings: Iterable[Finding]) -> str:
    """One missing field is a finding wherever it is used, so each cause is given once."""
    causes = list(dict.fromkeys(finding.message for finding in findings))
    if len(causes) > SHOWN_CAUSES:
        causes[SHOWN_CAUSES:] = [gettext("And {count:,} more.").format(count=len(causes) - SHOWN_CAUSES)]
    return gettext("It no longer fits {tables}. {causes}").format(
        tables=", ".join(sorted(set(map(str, tables)))), causes=" ".join(causes)
    )


def misfit_of(user: User, job: Job) -> Misfit | None:
    if job.kind_name == LOGICAL:
        return _misfit_of_view(user, job)
    if not (job.published and job.computes and (sources := published_sources(job))):
        return None
    if not (findings := job.kind.check(job.shown.definition, job.project, sources)):
        return None
    visible = access.can(user, Action.VIEW, job)
    # A cause can name the fields of any of its sources.
    may_know = visible and all(access.can(user, Action.VIEW, source) for source in sources.values())
    cause = explain(sources.values(), findings) if may_know else ""
    return Misfit(job if visible else None, name_for(user, job), cause)


def _misfit_of_view(user: User, job: Job) -> Misfit | None:
    view = job.own_outputs().select_related("view_of__project").first()
    if not (view and (source := view.view_of)):
        return None
    kept = {field.name for field in source.fields}
    if not (lost := ", ".join(f"“{name}”" for name in view.view_fields if name not in kept)):
        return None
    visible = access.can(user, Action.VIEW, job)
    cause = gettext("It shows {lost}, which {source} no longer has.").format(lost=lost, source=source)
    may_know = visible and access.can(user, Action.VIEW, source)
    return Misfit(job if visible else None, name_for(user, job), cause * may_know, runs=False)


def misfits_reading(user: User, dataset: Dataset) -> list[Misfit]:
    return [misfit for job in readers_of([dataset]) if (misfit := misfit_of(user, job))]
