"""The lineage that one person may see."""

from collections.abc import Iterable

from django.db.models import QuerySet

from scheduling.lineages.models import Derivation
from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.engine.lineage import Flow
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


class Sight:
    def __init__(self, user: User) -> None:
        self.user = user
        self.datasets = access.restrict(Dataset.objects.select_related("project"), user, Action.VIEW)

    @property
    def derivations(self) -> QuerySet[Derivation]:
        visible = self.datasets.values("pk")
        return Derivation.objects.filter(source__in=visible, target__in=visible)

    def jobs(self, ids: Iterable[int]) -> dict[int, Job]:
        return access.restrict(Job.objects.select_related("project"), self.user, Action.VIEW).in_bulk(ids)

    def flows_of(self, job: Job) -> list[Flow]:
        derivations = self.derivations.filter(job=job).select_related("source__project", "target__project")
        return sorted(
            Flow(str(each.source), source_column, str(each.target), target_column)
            for each in derivations
            for source_column, target_column in each.columns
        )
