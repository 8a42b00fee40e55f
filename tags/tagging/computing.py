"""Giving a tag or an audience the result that it lacks, together with whatever it reads that has none."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from django.db.models import Q
from django.utils.translation import gettext

from scheduling import backfills, runs
from scheduling.lineage import name_for, writers_of
from scheduling.models import Backfill, Job, Run
from tags.effects.reach import differ_in_logic
from tags.entities.definition import governing
from workbench.catalog.models import Dataset, Version
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import User


@dataclass(frozen=True)
class Progress:
    under_way: Run | None = None
    failed: Run | None = None
    cause: str = ""


def _latest(job: Job) -> Version | None:
    results = Version.objects.filter(dataset__in=[output.stored for output in job.outputs()])
    return results.order_by("business_date", "number").last()


def is_outdated(job: Job, version: Version) -> bool:
    """Whether it was made by another rule, or over another population. A new name changes nothing."""
    made_by = job.revisions.filter(number=version.revision or 0).first() if job.computes else None
    if made_by is None:
        return False
    old, new = made_by.definition, job.shown.definition
    return differ_in_logic(old, new) or governing(old).population != governing(new).population


def catch_up(user: User, job: Job) -> None:
    """A first result, or the latest again under a changed rule, unless a schedule says when that is due."""
    # If it cannot be started, its page says why and offers to.
    with suppress(UserError):
        if (latest := _latest(job)) is None:
            compute(user, job)
        elif is_outdated(job, latest) and not (job.shown.definition.schedule or job.paused_by):
            compute(user, job, latest.business_date)


def to_run(tag: Job) -> list[Job]:
    """Upstream first. A metric tag has no runs, so its dataset stands for it."""
    found: dict[Job, None] = {}

    def visit(job: Job) -> None:
        empty: list[Dataset] = [each for each in job.inputs() if not each.stored.versions.exists()]
        for writer in writers_of(each for each in empty if each.per_date):
            if writer not in seen:
                seen.add(writer)
                visit(writer)
        if job.computes:
            found[job] = None

    seen = {tag}
    visit(tag)
    return list(found)


def usual_date(user: User, jobs: list[Job]) -> date:
    return jobs[0].kind.suggest_date(jobs[0].shown.definition, jobs[0], user)


def may_compute(user: User, jobs: list[Job]) -> bool:
    return bool(jobs) and all(job.published and runs.may_run(user, job) for job in jobs)


def compute(user: User, tag: Job, day: date | None = None) -> None:
    """By default for the latest date that has data. A second press while it is under way starts nothing."""
    if not (jobs := to_run(tag)) or progress(user, jobs).under_way:
        return
    for job in jobs:
        if not runs.may_run(user, job):
            raise access.Forbidden(
                gettext("{username} may not run {name_for}.").format(
                    username=user.username, name_for=name_for(user, job)
                )
            )
        runs.require_runnable(user, job)
    runs.check_business_date(tag.project, day := day or usual_date(user, jobs))
    if len(jobs) == 1:
        runs.start_run(user, jobs[0], runs.RunOrder(day))
    else:
        steps = backfills.steps_for(((job, day) for job in jobs), even_unplanned=jobs)
        backfills.start(user, steps, Backfill.Purpose.BACKFILL)


def progress(user: User, jobs: list[Job]) -> Progress:
    """Of the first of them whose latest run by hand, or to replace a withdrawn result, has not succeeded."""
    for job in jobs:
        asked = ~Q(trigger__in=Run.AUTOMATIC)
        if (latest := _latest(job)) and latest.withdrawn:
            asked |= Q(business_date=latest.business_date)
        if (run := runs.visible_runs(user).filter(asked, job=job).first()) is None:
            continue
        if run.is_open:
            return Progress(under_way=run)
        if run.state in Run.UNSUCCESSFUL and run.revision == run.job.published:
            return Progress(failed=run, cause=runs.outcome(user, run))
    return Progress()
