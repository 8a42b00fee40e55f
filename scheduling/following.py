"""A job that follows a workflow has its owner and no schedule, and its readers wait for the workflow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext

from scheduling import dependencies
from scheduling.lineage import name_for, writers_of
from scheduling.logical.definition import KIND as LOGICAL
from scheduling.models import Dependency, Job
from scheduling.submission.running import CheckFailed
from scheduling.submission.subject import Submission
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid, UserError, findings_of
from workbench.projects import access
from workbench.projects.models import User

Amend = Callable[[User, Job, dict[str, Any], None, str], object]


def refusal(user: User, workflow: Job, owner: User, job: Job) -> str:
    """Why a job cannot follow a workflow that is to be `owner`'s, or nothing."""
    if job.follows and job.follows != workflow:
        return gettext("{job} is used by another workflow, {name_for}.").format(
            job=job, name_for=name_for(user, job.follows)
        )
    goes_along = job.follows == workflow and job.owner == workflow.owner
    if job.owner != owner and not goes_along:
        return gettext(
            "The owner of {job} is {owner_username}, but that of the workflow is {other_owner_username}."
        ).format(job=job, owner_username=job.owner.username, other_owner_username=owner.username)
    return ""


def released(job: Job) -> str:
    return gettext(
        "{job} no longer follows a workflow. It is manual now: give it a schedule if it needs one."
    ).format(job=job)


def waiting_on(jobs: Sequence[Job], tables: Iterable[Dataset]) -> list[Job]:
    """Those whose dependencies may change when these jobs, or the writers of these tables, do."""
    reads = Q(links__dataset__in=tables) | Q(links__dataset__view_of__in=tables)
    found = Job.objects.filter(reads, links__writes=False) | Job.objects.filter(
        dependencies__upstream__in=jobs
    )
    found |= Job.objects.filter(
        waits__table__in=Job.objects.filter(reads | Q(pk__in=[job.pk for job in jobs]))
    )
    return list(Job.objects.filter(pk__in=found.values("pk")).select_related("project", "published"))


class Change:
    """What a submission that has passed its checks changes in who follows, and so in who waits for whom."""

    def __init__(self, subject: Submission) -> None:
        self.subject, job, definition = subject, subject.job, subject.definition
        self.led = job.project.jobs.filter(code__in=[use.reference for use in job.kind.led(definition)])
        self.followers, self.written, self.read = set[Job](), set[Dataset](), set[Dataset]()
        if job.published:
            self.followers, self.written, self.read = (
                set(job.followers.all()),
                set(job.outputs()),
                set(job.inputs()),
            )
        unwritten = job.project.datasets.filter(
            code__in=[use.reference for use in job.kind.frozen(definition)]
        )
        self.frozen = [dataset for dataset in unwritten if writers_of([dataset]).exists()]

    def lead(self, amend: Amend) -> list[str]:
        user, workflow, owner = self.subject.user, self.subject.job, self.subject.owner
        notes = []
        # Looked at again under the lock, since two workflows may be published at once.
        for job in self.led.order_by("pk"):
            if cause := refusal(user, workflow, owner, job):
                raise CheckFailed("Permission Check", [Finding((), cause)])
            if job.follows is None:
                notes.append(
                    gettext("The update method of {job} becomes “Follow workflow update”.").format(job=job)
                )
            if job.owner != owner:
                notes.append(gettext("{job} goes to {owner} with its workflow.").format(job=job, owner=owner))
            if job.owner != owner or job.shown.definition.schedule:
                try:
                    changes = {"owner": owner.username, "schedule": None}
                    amend(user, job, changes, None, f"Follows {workflow}"[:128])
                except UserError as error:
                    cause = findings_of(error)[0].message
                    raise Invalid(
                        [Finding((), gettext("{job} cannot follow it. {cause}").format(job=job, cause=cause))]
                    ) from None
        notes += self._hand_over_tables()
        if workflow.kind.has_nodes:
            self.led.update(follows=workflow)
            gone = workflow.followers.exclude(pk__in=self.led)
            notes += map(released, gone)
            gone.update(follows=None)
        return notes

    def _hand_over_tables(self) -> Iterator[str]:
        """Those that the former owner has, and that no other job writes."""
        user, job, owner = self.subject.user, self.subject.job, self.subject.owner
        for table in self.subject.targets if owner != job.owner else ():
            is_shared = table.derived or writers_of([table]).exclude(pk=job.pk).exists()
            if table.owner == job.owner and not is_shared and access.can(user, access.Action.OWN, table):
                datasets.describe(user, table, table.name, table.description, owner, table.folder)
                yield gettext("{table} goes to {owner} too.").format(table=table, owner=owner)

    def rewire(self) -> list[str]:
        """Once the job's links are stored. Raises if the dependencies now make a loop."""
        user, job = self.subject.user, self.subject.job
        moved = self.followers ^ set(job.followers.all())
        written = (self.written ^ set(job.outputs())).union(*(each.outputs() for each in moved))
        # A view may now show another dataset, which has other writers.
        views = [each for each in job.outputs() if each.view_of_id] if self.read != set(job.inputs()) else []
        is_moved = moved or job.kind_name == LOGICAL
        others = {*waiting_on([job, *moved] if is_moved else [], [*written, *views])} - {job}
        for each in (*others, job):
            dependencies.refresh(each)
        checked = Dependency.objects.filter(job__in=[job, *(others if not job.computes else ())])
        for dependency in checked.select_related("job__project", "upstream__project"):
            if path := dependencies.loop_through(dependency.job, dependency):
                raise CheckFailed("Dependency Check", [Finding((), dependencies.loop_in_words(user, path))])
        newly_read = [each for each in job.inputs() if each not in self.read and each.stored.has_job]
        return [
            gettext(
                "The rows of {dataset} are frozen: the workflow that runs its job does not write it."
            ).format(dataset=dataset)
            for dataset in newly_read
            if not writers_of([dataset]).exists()
        ]
