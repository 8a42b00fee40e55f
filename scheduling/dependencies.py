"""A job's dependencies: those that lineage gives, as its definition changes and adds to them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from datetime import date, datetime, timedelta
from typing import TypeVar

from django.utils.translation import gettext

from scheduling.definitions import Depends, Policy
from scheduling.lineage import name_for, writers_of
from scheduling.logical import nodes
from scheduling.logical.definition import KIND as LOGICAL
from scheduling.logical.models import Wait
from scheduling.models import Dependency, Job
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.codes import split_reference
from workbench.projects.models import User

DAY = timedelta(days=1)
LONGEST_GAP_DAYS = 366
Timed = TypeVar("Timed", bound=tuple)


def find_upstream(user: User | None, job: Job, reference: str) -> Job:
    """Without a user, it is one that has passed the checks before. It may be a logical table."""
    key = split_reference(reference, job.project)
    if key == (job.project.code, job.code):
        return job
    upstream = access.find(Job.objects.all(), user, *key) if user else _named(*key)
    if upstream.published is None:
        raise UserError(gettext("{upstream} has only a draft. Publish it first.").format(upstream=upstream))
    if not upstream.computes and upstream.kind_name != LOGICAL:
        raise UserError(
            gettext("{upstream} has no runs of its own. Depend on the job that it reads.").format(
                upstream=upstream
            )
        )
    return upstream.follows or upstream


def upstreams_for(user: User | None, job: Job, depends: Depends) -> list[Job]:
    """The job that it names, or those that a logical table stands for."""
    named = find_upstream(user, job, depends.job)
    if named.kind_name == LOGICAL and named != job:
        return nodes.writers_behind(user, named, depends.field)
    if depends.field is not None and user:
        raise UserError(
            gettext("{named} is not a logical table, so it takes no dependency field.").format(named=named)
        )
    return [named]


def stated_upstreams(user: User | None, job: Job, stated: Iterable[Depends]) -> dict[Job, Depends]:
    """Of several that reach one job, the one that names it counts, and else the first that is effective."""
    found: dict[Job, Depends] = {}
    for depends in sorted(stated, key=lambda each: not each.enabled):
        # Since it was checked, one in another project may have been deleted.
        with nullcontext() if user else suppress(UserError):
            # A trial's job may not be saved yet.
            for upstream in (each for each in upstreams_for(user, job, depends) if each.pk):
                if upstream not in found or find_upstream(None, job, depends.job) == upstream:
                    found[upstream] = depends
    return found


def _named(project_code: str, code: str) -> Job:
    if job := Job.objects.filter(project__code=project_code, code=code).first():
        return job
    raise UserError(
        gettext("There is no job {project_code}.{code}.").format(project_code=project_code, code=code)
    )


def resolve(job: Job, sources: Iterable[Dataset], stated: Mapping[Job, Depends]) -> list[Dependency]:
    """Unsaved. Reading one's own output means the previous cycle."""
    parsed = {
        writer: Depends(job=writer.code, cycle="previous" if writer == job else "current")
        for writer in writers_of(sources)
    }
    return [
        Dependency(
            job=job,
            upstream=upstream,
            cycle=str(depends.cycle),
            policy=depends.policy,
            enabled=depends.enabled,
            automatic=upstream in parsed,
        )
        for upstream, depends in {**parsed, **stated}.items()
    ]


def refresh(job: Job) -> None:
    """Stores those of the published revision, by who writes its inputs now."""
    definition = job.shown.definition
    stated = stated_upstreams(None, job, definition.depends)
    job.waits.all().delete()
    for home, code in (split_reference(depends.job, job.project) for depends in definition.depends):
        tables = Job.objects.filter(project__code=home, code=code, kind_name=LOGICAL)
        Wait.objects.bulk_create(Wait(job=job, table=table) for table in tables)
    awaited = {split_reference(use.reference, job.project) for use in job.kind.awaited(definition)}
    sources = [source for source in job.inputs() if (source.project.code, source.code) in awaited]
    job.dependencies.all().delete()
    Dependency.objects.bulk_create(resolve(job, sources, stated) if job.computes else [])


def loop_in_words(user: User, path: Sequence[Job]) -> str:
    names = " → ".join(name_for(user, job) if job.pk else gettext("this job") for job in path)
    hint = " " + gettext("A job can depend on its own previous cycle.") if len(path) == 2 else ""
    return gettext("This would make a loop: {names}.{hint}").format(names=names, hint=hint)


def loop_through(job: Job, dependency: Dependency) -> list[Job]:
    """The jobs that would wait for or feed each other, starting and ending with `job`."""
    if dependency.upstream == job:
        return [job, job] if dependency.enabled and dependency.is_current else []
    paths, seen = [[dependency.upstream, job]] if _binds(dependency) else [], {dependency.upstream_id}
    for path in paths:
        for above in filter(
            _binds, path[0].dependencies.exclude(upstream=path[0]).select_related("upstream__project")
        ):
            if above.upstream == job:
                return [job, *path]
            if above.upstream_id not in seen:
                seen.add(above.upstream_id)
                paths.append([above.upstream, *path])
    return []


def _binds(dependency: Dependency) -> bool:
    return dependency.automatic or (dependency.enabled and dependency.is_current)


def downstream_of(jobs: Iterable[Job]) -> list[Job]:
    """The jobs themselves, and all that depend on them, directly or not. A workflow stands for its own."""
    found = dict.fromkeys(jobs)
    # Those that read a view depend on the writer of what it shows.
    views = Dataset.objects.filter(links__job__in=list(found), links__declares=True, view_of__isnull=False)
    readers = Job.objects.filter(links__dataset__in=views, links__writes=False, follows=None)
    found |= dict.fromkeys(job for job in readers.select_related("project", "published") if job.computes)
    edge = list(found)
    while edge:
        below = Job.objects.filter(dependencies__upstream__in=edge, dependencies__enabled=True, follows=None)
        edge = [job for job in below.select_related("project", "published").distinct() if job not in found]
        found |= dict.fromkeys(edge)
    return list(found)


def cycle_dates(dependency: Dependency, day: date) -> list[date]:
    """The upstream's business dates that a run for `day` depends on."""
    match dependency.cycle:
        case "current":
            return [day]
        case "last_24_hours":
            return [day - DAY, day]
        case "previous":
            return [next(_earlier_planned_dates(dependency.job, day), day - DAY)]
    return [day - int(dependency.cycle) * DAY]


def _earlier_planned_dates(job: Job, day: date) -> Iterator[date]:
    timetable = job.timetable
    earlier = (day - back * DAY for back in range(1, LONGEST_GAP_DAYS + 1))
    return filter(timetable.times, earlier) if timetable else iter(())


def pick(dependency: Dependency, candidates: Sequence[Timed], own: datetime) -> list[Timed]:
    """Those of the upstream's working runs that the policy takes. Each is led by its planned time."""
    ordered = sorted(candidates, key=lambda candidate: candidate[0])
    if dependency.cycle == "last_24_hours":
        ordered = [candidate for candidate in ordered if own - DAY < candidate[0] <= own]
    earlier, later = [c for c in ordered if c[0] <= own], [c for c in ordered if c[0] >= own]
    # Where none lies on the wanted side, the nearest on the other still holds the date's data.
    return {
        Policy.ALL: ordered,
        Policy.FIRST: ordered[:1],
        Policy.LAST: ordered[-1:],
        Policy.NEAREST_EARLIER: earlier[-1:] or later[:1],
        Policy.NEAREST_LATER: later[:1] or earlier[-1:],
    }[Policy(dependency.policy)]
