"""What the dependency table shows of a job that is being edited, and what may be added to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext

from scheduling.configuring import typed
from scheduling.definitions import JobDefinition
from scheduling.dependencies import find_upstream, loop_in_words, loop_through, resolve, upstreams_for
from scheduling.lineage import name_for
from scheduling.logical import nodes
from scheduling.logical.definition import KIND as LOGICAL
from scheduling.models import Dependency, Job, Link
from scheduling.operations.statuses import runnable_jobs
from workbench.catalog.models import Dataset
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User

OFFERS = 50


@dataclass(frozen=True)
class Edited:
    """A job as its editor has it. A new one is not saved, and its code is `typed.UNNAMED`."""

    user: User
    job: Job
    inputs: Sequence[str]

    def survey(self, depends: object) -> dict[str, Any]:
        """The dependencies that lineage gives, the jobs that are named, and what is wrong with them."""
        parsed = resolve(self.job, self._sources(), {})
        try:
            stated, tables, findings = self._stated(typed.parse({"depends": depends}))
        except Invalid as invalid:
            stated, tables, findings = [], {}, invalid.findings
        effective = {str(dependency.upstream): dependency for dependency in parsed}
        for dependency in stated:
            dependency.automatic = any(found.upstream == dependency.upstream for found in parsed)
            effective[str(dependency.upstream)] = dependency
        for dependency in effective.values():
            if path := loop_through(self.job, dependency):
                findings.append(Finding(("depends",), loop_in_words(self.user, path)))
        seen = [d.upstream for d in effective.values() if self._may_view(d.upstream)]
        shown = [dependency for dependency in parsed if dependency.upstream in seen]
        return {
            "parsed": [{"job": self._reference(d.upstream), "cycle": d.cycle} for d in shown],
            "hidden": len(parsed) - len(shown),
            "jobs": {self._reference(job): _describe(job) for job in seen if job.pk} | tables,
            "findings": [vars(finding) for finding in findings],
        }

    def _sources(self) -> list[Dataset]:
        """What it already reads counts even where this user may not see it."""
        project = self.job.project
        read = self.job.inputs() if self.job.pk else ()
        sources = [
            source for source in read if {str(source), source.reference_from(project)} & {*self.inputs}
        ]
        for reference in self.inputs:
            with suppress(UserError):
                sources.append(find_dataset(self.user, project, reference))
        return sources

    def _stated(self, definition: JobDefinition) -> tuple[list[Dependency], dict[str, Any], list[Finding]]:
        """With what the page shows of each logical table among them."""
        stated, tables, findings = [], {}, []
        for at, depends in enumerate(definition.depends):
            try:
                named = find_upstream(self.user, self.job, depends.job)
                if is_table := named.kind_name == LOGICAL:
                    fields = list(nodes.field_sources(self.user, named))
                    table = tables[self._reference(named)] = _describe(named) | {
                        "fields": fields,
                        "about": "",
                    }
                upstreams = upstreams_for(self.user, self.job, depends)
            except UserError as error:
                findings.append(Finding(("depends", at, "job"), str(error)))
                continue
            if is_table:
                writers = ", ".join(name_for(self.user, each) for each in upstreams)
                table["about"] = (
                    gettext("Waits for {writers}").format(writers=writers)
                    if writers
                    else gettext("No job writes its source: no wait")
                )
            cycle, enabled = str(depends.cycle), depends.enabled
            stated += [
                Dependency(job=self.job, upstream=up, cycle=cycle, enabled=enabled) for up in upstreams
            ]
        return stated, tables, findings

    def _may_view(self, job: Job) -> bool:
        return job == self.job or access.can(self.user, Action.VIEW, job)

    def _reference(self, job: Job) -> str:
        return job.reference_from(self.job.project)


def _describe(job: Job) -> dict[str, Any]:
    rhythm = job.rhythm or gettext("Manual, so nothing waits for it")
    return {"name": job.name, "url": job.get_absolute_url(), "about": f"{job} · {rhythm}"}


def offers(user: User, project: Project, text: str) -> list[dict[str, str]]:
    """Published jobs, the tables that stand for the jobs that write them, and logical tables."""
    visible = runnable_jobs(user).filter(follows=None)
    matching = Q(name__icontains=text) | Q(code__icontains=text.rpartition(".")[2])
    tables = access.restrict(Dataset.objects.filter(matching), user, Action.VIEW)
    links = Link.objects.filter(writes=True, job__in=visible, dataset__in=tables).order_by("dataset__name")
    found: list[tuple[str, Job | Dataset, Job]] = [
        ("physical", job, job)
        for job in visible.filter(matching).select_related("project").order_by("name")[:OFFERS]
    ]
    found += [
        ("written", link.dataset, link.job)
        for link in links.select_related("job__project", "dataset__project")[:OFFERS]
        if link.dataset.code != link.job.code
    ]
    logical = Job.objects.filter(matching, kind_name=LOGICAL, published__isnull=False)
    logical = access.restrict(logical, user, Action.VIEW).select_related("project").order_by("name")
    found += [("logical", job, job) for job in logical[:OFFERS]]
    return [
        {"optgroup": group, "value": str(named), "text": named.name, "job": job.reference_from(project)}
        for group, named, job in found
    ]
