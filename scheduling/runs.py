"""Asking for runs, cancelling them, and who may see what they say."""

from dataclasses import dataclass, field
from datetime import date

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from scheduling.models import Job, Run
from scheduling.waiting import maybe_waiting_for
from workbench.catalog.waking import wake
from workbench.engine.engines import Engine
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, User

TASK = "scheduling.tasks.execute_run"
EARLIEST = date(1900, 1, 1)


def check_business_date(project: Project, day: date) -> None:
    if not EARLIEST <= day <= project.today():
        bound = (
            f"before {EARLIEST}"
            if day < EARLIEST
            else f"after today, {project.today()} in {project.timezone}"
        )
        raise Invalid([Finding(("business_date",), f"The business date {day} is {bound}.")])


@dataclass(frozen=True)
class RunOrder:
    business_date: date
    engine: Engine = Engine.PANDAS
    parameters: dict[str, str] = field(default_factory=dict)
    insist: bool = False


def may_run(user: User, job: Job) -> bool:
    return all(access.can(user, Action.WRITE, asset) for asset in (job, *job.outputs()))


@transaction.atomic
def create_run(user: User, job: Job, order: RunOrder) -> Run:
    """Records a run that the caller will execute, or send to a worker."""
    for asset in (job, *job.outputs()):
        access.require(user, Action.WRITE, asset)
    if job.published is None:
        raise UserError(f"{job} has only a draft. Publish it first.")
    check_business_date(job.project, order.business_date)
    audit.record(user, job.project, f"Ran {job} for {order.business_date}")
    return job.runs.create(revision=job.published, requested_by=user, **vars(order))


@transaction.atomic
def start_run(user: User, job: Job, order: RunOrder) -> Run:
    run = create_run(user, job, order)
    wake(TASK, run.pk)
    return run


def wake_waiting(ended: Run) -> None:
    for run_id in maybe_waiting_for(ended).values_list("pk", flat=True):
        wake(TASK, run_id)


@transaction.atomic
def cancel_run(user: User, run: Run) -> None:
    """The attempt learns of it with its next heartbeat, and can no longer commit."""
    access.require(user, Action.WRITE, run.job)
    still_open = Run.objects.filter(pk=run.pk, state__in=Run.OPEN)
    if not still_open.update(state=Run.State.CANCELLED, finished_at=timezone.now()):
        raise UserError("The run had already finished.")
    run.log.create(text=f"Cancelled by {user}. Nothing was written.")
    wake_waiting(run)
    audit.record(user, run.job.project, f"Cancelled run {run.pk} of {run.job}")


def visible_runs(user: User) -> QuerySet[Run]:
    jobs = access.restrict(Job.objects.all(), user, Action.VIEW)
    return Run.objects.filter(job__in=jobs).select_related("job__project", "requested_by").order_by("-pk")


def may_read_log(user: User, run: Run) -> bool:
    """Logs and errors quote counts and values of the inputs, so they follow the inputs' permissions."""
    sources = [read.dataset for read in run.inputs.select_related("dataset")] or list(run.job.inputs())
    return user.is_superuser or all(source and access.can(user, Action.READ, source) for source in sources)
