"""Which jobs write and read which datasets."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils.translation import gettext

from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


def writers_of(datasets: Iterable[Dataset]) -> QuerySet[Job]:
    """A job that follows a workflow is not one: the workflow is, if it has it write the dataset."""
    stored = [dataset.view_of_id or dataset.pk for dataset in datasets]
    writers = Job.objects.filter(links__dataset__in=stored, links__writes=True, follows=None)
    return writers.select_related("project").distinct()


def readers_of(datasets: Iterable[Dataset]) -> list[Job]:
    """The published jobs that read any of them. One that has lost its access has no say over them."""
    readers: dict[int, Job] = {}
    for dataset in datasets:
        for job in Job.objects.filter(links__dataset=dataset, links__writes=False).order_by("pk"):
            if access.can(job.runner, Action.READ, dataset, in_part=True):
                readers[job.pk] = job
    return list(readers.values())


def name_for(user: User, job: Job) -> str:
    return str(job) if access.can(user, Action.VIEW, job) else gettext("a job that you may not see")
