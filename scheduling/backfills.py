"""Running many jobs and dates in dependency order: a backfill, a rerun with downstream, or a repair."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from graphlib import TopologicalSorter

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext

from scheduling import dispatch
from scheduling.context import DATED
from scheduling.dependencies import downstream_of
from scheduling.lineage import name_for
from scheduling.models import Backfill, Dependency, Job, LogLine, Run
from scheduling.runs import AFRESH, check_business_date, may_run, parameters_of, require_runnable
from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.models import Project, User

State = Run.State
DATES_AT_ONCE = 8
MAX_RUNS = 100_000
GAVE_WAY = Q(state=State.SUPERSEDED, gave_way_to__gt=F("business_date"))
"""The runs that left a later date's rows as they were."""


@dataclass(frozen=True)
class Step:
    job: Job
    business_date: date
    planned_at: datetime | None
    asked_engine: str = ""
    parameters: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run) -> "Step":
        return cls(run.job, run.business_date, run.planned_at, run.asked_engine, run.parameters)


def plan(
    user: User, job: Job, first: date, last: date, downstream: bool, given: Mapping[str, str] | None = None
) -> list[Step]:
    """Each planned time of each date, whatever the schedule's type. It starts nothing upstream."""
    require_runnable(user, job)
    _check_range(job.project, first, last)
    days = [first + timedelta(n) for n in range((last - first).days + 1)]
    if not (steps := _checked_steps(user, jobs_of(job, downstream), days, given or {})):
        raise UserError(
            gettext("The schedule of {job} plans no run from {first} to {last}.").format(
                job=job, first=first, last=last
            )
        )
    return steps


def jobs_of(job: Job, downstream: bool) -> Sequence[Job]:
    return downstream_of([job]) if downstream else [job]


def plan_rerun(user: User, run: Run) -> list[Step]:
    """That one run as it was asked for, and then its whole date for the jobs downstream."""
    require_runnable(user, run.job)
    return [Step.of(run), *_checked_steps(user, downstream_of([run.job])[1:], [run.business_date], {})]


def _checked_steps(
    user: User, jobs: Sequence[Job], days: Sequence[date], given: Mapping[str, str]
) -> list[Step]:
    own = {}
    for job in jobs:
        if not may_run(user, job):
            raise access.Forbidden(
                gettext("{username} may not run {name_for}, which is downstream.").format(
                    username=user.username, name_for=name_for(user, job)
                )
            )
        if unset := [name for name in job.kind.parameters(job.shown.definition) if name not in given]:
            raise UserError(
                gettext("{job} needs a value for ${{{unset}}}, and none is given.").format(
                    job=job, unset=unset[0]
                )
            )
        own[job] = {name: given[name] for name in parameters_of(job) if name in given}
    steps = steps_for((job, day) for day in days for job in jobs if day <= job.project.today())
    return [replace(step, parameters=own[step.job]) for step in steps]


def overtaken(steps: Sequence[Step]) -> list[tuple[Job, Dataset, date]]:
    """The tables that hold the rows of a later date than their writer's first here, and that date."""
    current = Version.objects.filter(dataset=OuterRef("dataset")).order_by("-number").values("pk")[:1]
    found = []
    for job, first in reversed({step.job: step.business_date for step in reversed(steps)}.items()):
        tables = job.outputs().filter(per_date=False).in_bulk()
        later = Version.objects.filter(
            DATED, runs__business_date__gt=first, dataset__in=tables, pk=Subquery(current)
        )
        found += [(job, tables[pk], day) for pk, day in later.values_list("dataset", "runs__business_date")]
    return found


def _check_range(project: Project, first: date, last: date) -> None:
    for key, day in (("first", first), ("last", last)):
        try:
            check_business_date(project, day)
        except Invalid as invalid:
            raise Invalid([Finding((key,), invalid.findings[0].message)]) from None
    if last < first:
        raise Invalid(
            [
                Finding(
                    ("last",),
                    gettext("The range ends on {last}, before it starts on {first}.").format(
                        last=last, first=first
                    ),
                )
            ]
        )
    if (count := (last - first).days + 1) > settings.BACKFILL_DATES:
        message = gettext("A backfill has at most {backfill_dates:,} dates; this has {count:,}.").format(
            backfill_dates=settings.BACKFILL_DATES, count=count
        )
        raise Invalid([Finding(("last",), message)])


def steps_for(wanted: Iterable[tuple[Job, date]], even_unplanned: Container[Job] = ()) -> list[Step]:
    """By date, and then upstream first. A run by hand may have been for a date that is not planned."""
    pairs = set(wanted)
    rank = {job_id: at for at, job_id in enumerate(_upstream_first({job for job, _ in pairs}))}
    steps = []
    for job, day in sorted(pairs, key=lambda pair: (pair[1], rank[pair[0].pk])):
        timetable = job.timetable
        times = timetable.times(day) if timetable and not timetable.schedule.on_data else [None]
        steps += [Step(job, day, at) for at in times or ([None] if job in even_unplanned else [])]
        if len(steps) > MAX_RUNS:
            raise UserError(
                gettext("This would be more than {max_runs:,} runs. Choose fewer dates.").format(
                    max_runs=MAX_RUNS
                )
            )
    return steps


def _upstream_first(jobs: set[Job]) -> Iterable[int]:
    order: TopologicalSorter[int] = TopologicalSorter({job.pk: [] for job in sorted(jobs, key=str)})
    for dependency in Dependency.objects.filter(job__in=jobs, upstream__in=jobs, enabled=True):
        if dependency.is_current:
            order.add(dependency.job_id, dependency.upstream_id)
    return order.static_order()


@transaction.atomic
def start(
    user: User | None,
    steps: Sequence[Step],
    purpose: Backfill.Purpose,
    *,
    insist: bool = False,
    foreground: bool = False,
) -> Backfill:
    """`steps` are those of `plan`, or others that the caller has checked. No user means that Tagloom asks."""
    jobs = {step.job for step in steps}
    first = {job.pk: job for job in jobs}[next(iter(_upstream_first(jobs)))]
    # Dates write a table in order, since an earlier one would give way to a later.
    overwrites = Dataset.objects.filter(links__job__in=jobs, links__writes=True, per_date=False).exists()
    backfill = Backfill.objects.create(
        job=first,
        purpose=purpose,
        first=steps[0].business_date,
        last=steps[-1].business_date,
        requested_by=user,
        dates_at_once=1 if overwrites else DATES_AT_ONCE,
    )
    shared = {"backfill": backfill, "trigger": Run.Trigger.BACKFILL, "requested_by": user, "insist": insist}
    Run.objects.bulk_create(
        Run(revision=step.job.published, foreground=foreground, **vars(step), **shared) for step in steps
    )
    audit.record(user or first.project.service_account, first.project, f"Started {backfill}")
    dispatch.release(backfill, timezone.now())
    dispatch.advance()
    return backfill


def _require_all(user: User, backfill: Backfill) -> None:
    for job in Job.objects.filter(runs__backfill=backfill, runs__parent=None).distinct():
        if not may_run(user, job):
            raise access.Forbidden(
                gettext("{username} may not run {name_for}, which is part of this.").format(
                    username=user.username, name_for=name_for(user, job)
                )
            )


def _log(runs: QuerySet[Run], text: str) -> None:
    LogLine.objects.bulk_create(LogLine(run_id=pk, text=text) for pk in runs.values_list("pk", flat=True))


@transaction.atomic
def cancel(user: User, backfill: Backfill) -> None:
    _require_all(user, backfill)
    note = f"{user} cancelled its {backfill.purpose}."
    _log(
        going := backfill.runs.filter(state__in=Run.OPEN),
        f"Cancelled by {user}, with its {backfill.purpose}.",
    )
    if not going.update(state=State.CANCELLED, finished_at=timezone.now(), note=note):
        raise UserError(gettext("It has finished already."))
    audit.record(user, backfill.job.project, f"Cancelled {backfill}")
    dispatch.advance()


def _repeat_later_dates(user: User, backfill: Backfill, undone: QuerySet[Run]) -> None:
    """So that a table ends with the backfill's last date, even if that had succeeded already."""
    earlier = undone.filter(job=OuterRef("job"), business_date__lt=OuterRef("business_date"))
    writers = Job.objects.filter(links__writes=True, links__dataset__per_date=False)
    done = backfill.steps.filter(Exists(earlier), state=State.SUCCEEDED, job__in=writers)
    shared = {"backfill": backfill, "trigger": Run.Trigger.BACKFILL, "requested_by": user}
    Run.objects.bulk_create(
        Run(revision=run.job.published, **vars(Step.of(run)), **shared)
        for run in done.select_related("job__published").order_by("pk")
    )


@transaction.atomic
def resume(user: User, backfill: Backfill, insist: bool = False) -> None:
    """Takes up the runs that did not succeed, on the revisions that are published now."""
    _require_all(user, backfill)
    undone = backfill.steps.filter(Q(state__in=Run.UNSUCCESSFUL) | (GAVE_WAY if insist else Q()))
    if not undone.exists():
        raise UserError(gettext("Nothing in it is left to run."))
    _log(undone, f"Resumed by {user}, with its {backfill.purpose}{', to write over later dates' * insist}.")
    if insist:
        _repeat_later_dates(user, backfill, undone)
        backfill.runs.filter(Q(pk__in=undone) | Q(state__in=Run.OPEN)).update(insist=True)
    for job in Job.objects.filter(pk__in=undone.values("job")):
        undone.filter(job=job).update(revision=job.published, **AFRESH)
    audit.record(user, backfill.job.project, f"Resumed {backfill}")
    dispatch.release(backfill, timezone.now())
    dispatch.advance()
