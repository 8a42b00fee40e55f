"""Giving a tag its first result, together with whatever it reads that has none."""

from dataclasses import dataclass
from datetime import date

from scheduling import backfills, runs
from scheduling.lineage import name_for, writers_of
from scheduling.models import Backfill, Job, Run
from tags.effects.reach import differ_in_logic
from workbench.catalog.models import Dataset, Version
from workbench.projects import access
from workbench.projects.models import User


@dataclass(frozen=True)
class Progress:
    under_way: Run | None = None
    failed: Run | None = None
    cause: str = ""


def has_result(job: Job) -> bool:
    return any(output.stored.versions.exists() for output in job.outputs())


def is_outdated(tag: Job, result: Version) -> bool:
    """Whether the definition that made it could give other values than the one now published."""
    made_by = (
        tag.revisions.filter(number=result.revision).first() if result.revision and tag.computes else None
    )
    return bool(made_by and differ_in_logic(made_by.definition, tag.shown.definition))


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
            raise access.Forbidden(f"{user.username} may not run {name_for(user, job)}.")
        runs.require_runnable(user, job)
    runs.check_business_date(tag.project, day := day or usual_date(user, jobs))
    if len(jobs) == 1:
        runs.start_run(user, jobs[0], runs.RunOrder(day))
    else:
        steps = backfills.steps_for(((job, day) for job in jobs), even_unplanned=jobs)
        backfills.start(user, steps, Backfill.Purpose.BACKFILL)


def progress(user: User, jobs: list[Job]) -> Progress:
    """Of the first of them whose latest run by hand has not succeeded."""
    asked = runs.visible_runs(user).exclude(trigger__in=Run.AUTOMATIC)
    for run in filter(None, (asked.filter(job=job).first() for job in jobs)):
        if run.is_open:
            return Progress(under_way=run)
        if run.state in Run.UNSUCCESSFUL and run.revision == run.job.published:
            return Progress(failed=run, cause=runs.outcome(user, run))
    return Progress()
