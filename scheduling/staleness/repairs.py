"""Running stale results again, upstream first."""

from collections.abc import Iterable
from datetime import date

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext

from scheduling import backfills
from scheduling.guarding import guarded
from scheduling.lineage import name_for
from scheduling.models import Backfill, Job, Run
from scheduling.runs import may_run, require_runnable
from scheduling.staleness.models import Cause, Mark, MarkQuerySet
from scheduling.staleness.watching import position
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project, Role, User

AUTOMATIC_AT_ONCE = 500
"""Results of one job. It keeps beat's turn short, and the next goes on with the rest."""


def runs_under_way() -> QuerySet[Run]:
    """For a subquery: those that are about to replace a mark's result."""
    coming = Q(state__in=Run.ACTIVE) | Q(state=Run.State.WAITING, backfill__isnull=False)
    return Run.objects.filter(coming, job=OuterRef("run__job"), business_date=OuterRef("run__business_date"))


def _unattended() -> MarkQuerySet:
    """The table of an output that the job has dropped is never written again."""
    marks = Mark.objects.standing().filter(~Exists(runs_under_way()), version__dataset__retired=False)
    return marks.select_related("run__job__project", "run__job__published")


def _harmless() -> MarkQuerySet:
    """A result whose days were removed is repaired only when it is asked for alone."""
    return _unattended().exclude(pk__in=Mark.objects.bereft())


@transaction.atomic
def repair_job(user: User, job: Job, day: date | None = None) -> Backfill:
    """All its stale results, or those of one date, after the stale ones that they were made from."""
    require_runnable(user, job)
    marks = _unattended().filter(run__business_date=day) if day else _harmless()
    wanted = _with_stale_inputs(marks.filter(run__job=job))
    for other in {mark.run.job for mark in wanted}:
        if not may_run(user, other):
            raise access.Forbidden(
                gettext("{username} may not run {name_for}, which has to be repaired first.").format(
                    username=user.username, name_for=name_for(user, other)
                )
            )
        if unset := _parameters(other):
            raise UserError(
                gettext("{other} needs a value for ${{{unset}}}, which a repair cannot give. Run it.").format(
                    other=other, unset=unset[0]
                )
            )
    return _start(user, wanted)


@transaction.atomic
def repair_project(user: User, project: Project) -> Backfill:
    """Leaves out the jobs that the user cannot repair, and those that such a job has to precede."""
    access.require_role(user, project, Role.DEVELOPER)
    marks, wanted = _harmless().filter(run__job__project=project), set()
    for job_id in set(marks.values_list("run__job", flat=True)):
        needed = _with_stale_inputs(marks.filter(run__job=job_id))
        if all(may_run(user, job) and not _parameters(job) for job in {mark.run.job for mark in needed}):
            wanted |= needed
    return _start(user, wanted)


def repair_automatically() -> None:
    """A source with a commit that has not been examined is waited for, since that may have removed days."""
    due = _unattended().filter(repairable=True, run__job__paused_by=None)
    for job in Job.objects.filter(pk__in=due.values("run__job")).select_related("published"):
        is_automatic = job.shown.data.get("data", {}).get("repair") == "automatic"
        if is_automatic and not guarded(_repair_examined, job, due):
            Mark.objects.filter(run__job=job).update(repairable=False)


def _repair_examined(job: Job, due: MarkQuerySet) -> None:
    seen = position().seen_version
    unexamined = Q(versions__pk__gt=seen) | Q(view_of__versions__pk__gt=seen)
    marks = due.filter(run__job=job).order_by("run__business_date")
    wanted = set(marks[:AUTOMATIC_AT_ONCE])
    if wanted and not job.inputs().filter(unexamined).exists() and not _parameters(job):
        _start(None, wanted)


def _parameters(job: Job) -> list[str]:
    return job.kind.parameters(job.shown.definition)


def _with_stale_inputs(marks: Iterable[Mark]) -> set[Mark]:
    found, edge = set(), set(marks)
    while edge:
        found |= edge
        stale_inputs = Cause.objects.filter(mark__in=edge, kind=Cause.Kind.STALE).values("version")
        edge = set(_harmless().filter(version__in=stale_inputs)) - found
    return found


def _start(user: User | None, marks: set[Mark]) -> Backfill:
    if not marks:
        raise UserError(gettext("Nothing that you can repair is stale, or its repair has begun already."))
    wanted = {(mark.run.job, mark.run.business_date) for mark in marks}
    steps = backfills.steps_for(wanted, even_unplanned={job for job, _ in wanted})
    repair = backfills.start(user, steps, Backfill.Purpose.REPAIR)
    Mark.objects.filter(pk__in=[mark.pk for mark in marks]).update(repair=repair, repairable=False)
    return repair
