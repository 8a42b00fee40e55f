"""What changes would do to the tags and audiences below them, as far as one user may know."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from django.utils.translation import gettext

from scheduling import errands
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from tags.effects.differences import compare
from tags.effects.reach import FOLLOWED, is_reported, reached
from tags.effects.worlds import Ground, World, may_read
from tags.entities.dates import latest_date, latest_date_of
from tags.entities.definition import governing
from workbench.catalog import reading
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.failures import OutOfMemory
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import WHOLE
from workbench.projects.models import Project, User


def measure(
    user: User,
    project: Project,
    changes: Sequence[JobDefinition],
    budget: Budget,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> tuple[errands.Answer, errands.Shown]:
    """Raises `Stopped` or `OutOfMemory` past the budget. The answer is JSON, so that a worker can give it."""
    jobs = reached(project, changes)
    computed = [job for job in jobs if job.kind_name in FOLLOWED]
    readable = [job for job in computed if may_read(user, job)]
    shown = list(filter(is_reported, readable))
    others = (job for job in jobs if job not in computed and job.computes)
    answer: errands.Answer = {
        "hides": any(is_reported(job) and job not in shown for job in jobs),
        "others": [_named(job, project) for job in others if access.can(user, Action.VIEW, job)],
    }
    if not shown or (day := _latest_date(user, readable)) is None:
        return answer, []
    ground = Ground(user, day, budget, computed)
    worlds, lines = (World(ground, project), World(ground, project, changes)), []
    for done, job in enumerate(shown):
        progress(done, len(shown))
        lines.append(_named(job, project) | _difference(job, *worlds))
    lines.sort(key=lambda line: not line.get("differs", True))
    read = [(dataset.pk, snapshot.limits) for dataset, snapshot in ground.snapshots.items()]
    answer |= {
        "day": str(day),
        "audiences": [line for line in lines if line["kind"] == "audience"],
        "tags": [line for line in lines if line["kind"] == "tag"],
        "in_part": any(limits.rows for _, limits in read),
    }
    return answer, read + [(each.pk, WHOLE) for job in readable for each in job.own_outputs()]


def _latest_date(user: User, jobs: Sequence[Job]) -> date | None:
    """That of the uppermost result. A tag or an audience that has yet to run has that of what it reads."""
    batch = reading.Batch(user, [])
    for job in jobs:
        try:
            for result in job.own_outputs():
                if batch.business_dates(result):
                    return latest_date_of(batch, job.project, [result])
            if is_reported(job):
                return latest_date(user, job.project, job.kind.inputs(job.shown.definition))
        except UserError:
            continue
    return None


def _named(job: Job, project: Project) -> dict[str, Any]:
    code = job.reference_from(project)
    return {"kind": job.kind_name, "name": job.name, "code": code, "url": job.get_absolute_url()}


def _difference(job: Job, before: World, after: World) -> dict[str, Any]:
    budget = before.ground.budget
    try:
        found = compare(before.rows(job), after.rows(job), budget)
    except UserError as error:
        budget.check()
        for failure in (error, *before.failures, *after.failures):
            if isinstance(failure, OutOfMemory):
                raise failure from None
        return {"error": str(error)}
    if (was_zero := before.traits(job).counts) != after.traits(job).counts:
        old, new = ("0", "NULL") if was_zero else ("NULL", "0")
        found["note"] = gettext(
            "In rules, an entity with no value would have {new}, and no longer {old}."
        ).format(new=new, old=old)
    if job.kind_name == "audience" and _is_held(job, before, after, found):
        found["note"] = gettext("A change of this size is held back until the audience's owner confirms it.")
    return found | {"differs": bool(found["examples"] or "note" in found)}


def _is_held(job: Job, before: World, after: World, sizes: dict[str, Any]) -> bool:
    old, new = (governing(world.definitions[job]).suppress for world in (before, after))
    is_expected = sizes["after"] < sizes["before"] and new not in (None, old)
    return not is_expected and after.definitions[job].hold_back.stops(sizes["before"], sizes["after"])
