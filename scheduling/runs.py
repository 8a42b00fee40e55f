"""Asking for runs, and who may see what they say."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import starmap

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from scheduling import dispatch
from scheduling.compute.reaching import require_source
from scheduling.models import Job, LogSource, Run
from scheduling.parameters import withheld_from
from workbench.catalog.models import Dataset
from workbench.engine.engines import Engine
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.macros import parameters_in
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE, Limits
from workbench.projects.models import Project, User

EARLIEST = date(1900, 1, 1)
AFRESH = {
    "state": Run.State.WAITING,
    **dict.fromkeys(("finished_at", "look_at", "not_before", "gave_way_to")),
    **dict.fromkeys(("error", "note", "hold"), ""),
    **dict.fromkeys(("failures", "deaths"), 0),
    **dict.fromkeys(("timed_out", "foreground", "undone"), False),
}
"""What takes an ended run up again."""


def check_business_date(project: Project, day: date) -> None:
    if not EARLIEST <= day <= project.today():
        bound = (
            gettext("The business date {day} is before {earliest}.").format(day=day, earliest=EARLIEST)
            if day < EARLIEST
            else gettext("The business date {day} is after today, {today} in {zone}.").format(
                day=day, today=project.today(), zone=project.timezone
            )
        )
        raise Invalid([Finding(("business_date",), bound)])


@dataclass(frozen=True)
class RunOrder:
    business_date: date
    engine: Engine | None = None
    """None leaves the choice to Tagloom."""
    parameters: dict[str, str] = field(default_factory=dict)
    insist: bool = False


def may_run(user: User, job: Job) -> bool:
    return all(access.can(user, Action.WRITE, asset) for asset in (job, *job.outputs()))


def require_runnable(user: User, job: Job) -> None:
    for asset in (job, *job.outputs()):
        access.require(user, Action.WRITE, asset)
    if job.kind.is_part:
        raise UserError(
            gettext("{job} is a {label}, which has nothing to run.").format(
                job=job, label=job.kind.label.lower()
            )
        )
    if job.published is None:
        raise UserError(gettext("{job} has only a draft. Publish it first.").format(job=job))


def parameters_of(job: Job) -> list[str]:
    return parameters_in(job.kind.expandable(job.shown.definition))


def planned_times(job: Job, day: date) -> Sequence[datetime | None]:
    """A run by hand covers each planned time of its date, and runs once if there is none."""
    timetable = job.timetable
    return (timetable.times(day) if timetable else []) or [None]


@transaction.atomic
def create_run(
    user: User, job: Job, order: RunOrder, planned_at: datetime | None = None, foreground: bool = False
) -> Run:
    require_runnable(user, job)
    check_business_date(job.project, order.business_date)
    if order.engine is Engine.SPARK:
        require_source(job.project)
    audit.record(user, job.project, f"Ran {job} for {order.business_date}")
    run = Run(job=job, revision=job.published, requested_by=user, state=Run.State.QUEUED, **vars(order))
    run.asked_engine, run.engine = order.engine or "", order.engine or Engine.PANDAS
    run.planned_at, run.foreground = planned_at, foreground
    run.save()
    return run


@transaction.atomic
def start_run(user: User, job: Job, order: RunOrder) -> Run:
    """Returns the first, if the date has several planned times."""
    started = [create_run(user, job, order, at) for at in planned_times(job, order.business_date)]
    dispatch.advance()
    return started[0]


def visible_runs(user: User) -> QuerySet[Run]:
    jobs = access.restrict(Job.objects.all(), user, Action.VIEW)
    found = Run.objects.filter(job__in=jobs).select_related("job__project", "requested_by", "backfill")
    return found.order_by("-pk")


def may_read_log(user: User, run: Run) -> bool:
    """Logs and errors quote counts and values of the inputs, so they follow the inputs' permissions."""
    # A workflow quotes its nodes' errors, and the nodes that follow it speak of its tables.
    whole = run.root if run.job.follows_id else run
    quoted = LogSource.objects.filter(Q(run__in=[run, whole]) | Q(run__in=run.children.all()))
    sources = {(each.dataset, Limits.parse(each.limits)) for each in quoted.select_related("dataset")}
    named = {source for source, _ in sources}
    read = {each.dataset for each in run.inputs.select_related("dataset")}
    unrecorded = read - named if read or named else {*run.job.inputs(), *whole.job.inputs()}
    sources |= {(source, WHOLE) for source in unrecorded}

    def may_read(source: Dataset | None, limits: Limits) -> bool:
        own = access.limits_on(user, source) if source else None
        return own is not None and own.covers(limits)

    return user.is_superuser or (all(starmap(may_read, sources)) and not _quotes_a_secret(user, run))


def _quotes_a_secret(user: User, run: Run) -> bool:
    if not (withheld := withheld_from([user])):
        return False
    try:
        return not withheld.isdisjoint(parameters_in(run.root.job.kind.expandable(run.definition)))
    except UserError:
        return False  # A definition that cannot be parsed has had nothing expanded.


def outcome(user: User, run: Run) -> str:
    """One line on how it ended."""
    hidden = gettext("Its cause is shown only to those who may read its inputs.")
    cause = run.note or (run.error if not run.error or may_read_log(user, run) else hidden)
    if cause.startswith(f"{run.state.capitalize()},"):
        return f"{run}: {run.state}{cause[len(run.state) :]}"
    return f"{run}: {run.state}. {cause}".strip()
