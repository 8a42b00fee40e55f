"""The run that made a result, and its inputs as that run read them."""

from copy import copy
from dataclasses import dataclass, replace

from django.utils.translation import gettext

from scheduling import parameters, runs
from scheduling.models import Job, Revision, Run, RunInput
from tags.entities.inputs import Inputs
from tags.entities.references import traits_of
from tags.models import Traits
from tags.tagging.declaring import is_count
from workbench.catalog import reading
from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.projects import access
from workbench.projects.codes import split_reference
from workbench.projects.limits import Limits
from workbench.projects.models import User


@dataclass(frozen=True)
class Result:
    snapshot: reading.Snapshot
    metric: str = ""
    """For a metric tag, the field of the offline dataset that it shows."""

    @classmethod
    def of(cls, snapshot: reading.Snapshot) -> "Result":
        dataset = snapshot.dataset
        return cls(
            snapshot, dataset.view_fields[1] if dataset.view_of_id and not dataset.logical_type else ""
        )


def run_behind(user: User, version: Version) -> Run:
    made = (version.original or version).runs.select_related("job__project", "revision").first()
    if made is None:
        raise UserError(gettext("The run that made this result is no longer kept."))
    if not access.can(user, access.Action.VIEW, made.job):
        raise access.Forbidden(gettext("You may not see the definition that made this result."))
    return made


def _macros(user: User, run: Run) -> Macros:
    planned_at = run.planned_at and run.planned_at.astimezone(run.job.project.zone).replace(tzinfo=None)
    given = dict(run.parameters)
    # What another run passed on may come from rows that they may not read.
    if run.received and runs.may_read_log(user, run):
        given = {name: each["value"] for name, each in run.received.items()} | given
    declared = run.root.job.kind.declared(run.definition)
    return parameters.macros_for(run.business_date, planned_at, given, declared, [user])


class AsRun(Inputs):
    """The versions that a run read, as far as the user may read them now."""

    def __init__(self, user: User, run: Run) -> None:
        super().__init__(run.job.project, _macros(user, run))
        self.user, self.run = user, run
        recorded = run.inputs.exclude(dataset=None).select_related("dataset__project", "version")
        self._read = {str(each.dataset): each for each in recorded.order_by("pk")}
        self._results: dict[str, Result] = {}

    def full_name(self, reference: str) -> str:
        return ".".join(split_reference(reference, self.project))

    def has_read(self, reference: str) -> bool:
        return self.full_name(reference) in self._read

    def name(self, reference: str) -> str:
        read = self._read.get(self.full_name(reference))
        known = read and read.dataset and access.can(self.user, access.Action.VIEW, read.dataset)
        return read.dataset.name if read and read.dataset and known else reference

    def result(self, reference: str) -> Result:
        if reference not in self._results:
            read = self._read.get(self.full_name(reference))
            if not (read and read.dataset and read.version):
                raise reading.NoRows(
                    gettext("The rows of {reference} that were read are no longer kept.").format(
                        reference=reference
                    )
                )
            self._results[reference] = self._result(read, read.dataset, read.version)
        return self._results[reference]

    def _result(self, read: RunInput, dataset: Dataset, version: Version) -> Result:
        if version.dataset_id != dataset.pk:
            then = self._then(Job.objects.filter(links__dataset=dataset, links__declares=True).first())
            metric = then.data.get("metric", "") if then else ""
            if metric and (dataset.view_of_id, dataset.view_fields[1:]) != (version.dataset_id, [metric]):
                # The tag has since been pointed elsewhere, and a grant on it does not cover that metric.
                whole = reading.read_version(self.user, version.dataset, version.pk).for_plans()
                shown = whole.relation.select({"id": whole.relation.names[0], "value": metric})
                return Result(replace(whole, relation=shown, full_width=None), metric)
        quoted = self.run.log_sources.filter(dataset=dataset).values_list("limits", flat=True).last()
        within = Limits(rows=Limits.parse(quoted).rows)
        snapshot = reading.read_version(self.user, dataset, version.pk, within)
        if snapshot.limits.rows and snapshot.limits.rows == within.rows:
            # They see all that the run saw.
            snapshot = replace(snapshot, limits=Limits(snapshot.limits.columns))
        return Result.of(snapshot)

    def traits(self, reference: str) -> Traits | None:
        if reference not in self._traits:
            self._traits[reference] = self._traits_then(traits_of(self.project, reference))
        return self._traits[reference]

    def _traits_then(self, now: Traits | None) -> Traits | None:
        """A tag may since have become a count, or have ceased to be one."""
        if now is None or (then := self._then(now.job)) is None:
            return now
        traits = copy(now)
        traits.method, traits.several = then.data.get("method", ""), then.data.get("top", 1) > 1
        traits.counts = False
        if traits.method == "metric":
            home, code = split_reference(then.data["dataset"], now.job.project)
            maker = self._then(Job.objects.filter(project__code=home, code=code).first())
            traits.counts = bool(maker and is_count(maker.definition, then.data["metric"]))
        return traits

    def _then(self, job: Job | None) -> Revision | None:
        """The revision that was published when the run began."""
        began = self.run.started_at or self.run.created_at
        return job.revisions.filter(saved_at__lte=began).order_by("number").last() if job else None

    def _open(self, reference: str) -> Relation:
        self.snapshots[reference] = self.result(reference).snapshot.for_plans()
        return self.snapshots[reference].relation
