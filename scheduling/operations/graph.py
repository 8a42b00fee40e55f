"""The part of the dependency graph that one page can show, with each job's state on a business date."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import chain

from django.db.models import Q
from django.utils.translation import gettext, ngettext, pgettext

from scheduling.models import Dependency, Job, Run
from scheduling.operations import grid, statuses
from workbench.projects.models import Project, User

MAX_NODES = 80
TROUBLES = (Run.State.FAILED, Run.State.PAUSED, Run.State.WAITING)
Neighbours = Mapping[int, list[int]]


@dataclass(frozen=True)
class Node:
    """`job` and `cell` are None if the user may not view the job."""

    job: Job | None
    cell: grid.Cell | None
    beyond: int
    """How many of its neighbours are not drawn."""


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[dict[str, object]]
    """Their ends are places in `nodes`."""
    left_out: int


def graph(user: User, project: Project, day: date, focus: Job | None = None) -> Graph:
    """Around `focus`, nearest first. Without one, jobs in trouble and their surroundings come first."""
    jobs = statuses.runnable_jobs(user)
    visible = set(jobs.values_list("pk", flat=True))
    touching = Dependency.objects.filter(Q(job__project=project) | Q(upstream__project=project))
    links = [
        link
        for link in touching.order_by("pk").values_list("upstream", "job", "cycle", "enabled", named=True)
        if link.job in visible or link.upstream in visible
    ]
    above, below = defaultdict(list), defaultdict(list)
    for link in links:
        above[link.job].append(link.upstream)
        below[link.upstream].append(link.job)
    if focus:
        reached = _around(focus.pk, above, below, visible)
    else:
        own = jobs.filter(project=project)
        troubled = statuses.unreplaced(Run.objects.filter(business_date=day, state__in=TROUBLES))
        first = own.filter(pk__in=troubled.values("job")).values_list("pk", flat=True)
        starts = chain(first, own.values_list("pk", flat=True))
        reached = [pk for start in starts for pk in (start, *above[start], *below[start])]
    wanted = list(dict.fromkeys(reached))
    place = {pk: at for at, pk in enumerate(wanted[:MAX_NODES])}
    shown = {job.pk: (job, cell) for job, [cell] in grid.rows(list(jobs.filter(pk__in=place)), [day])}
    nodes = [
        Node(*shown[pk], sum(other not in place for other in (*above[pk], *below[pk])))
        if pk in shown
        else Node(None, None, 0)
        for pk in place
    ]
    edges = [
        {"from": place[link.upstream], "to": place[link.job], "label": _label(link.cycle, link.enabled)}
        for link in links
        if link.upstream in place and link.job in place
    ]
    return Graph(nodes, edges, len(wanted) - len(place))


def _around(start: int, above: Neighbours, below: Neighbours, visible: set[int]) -> list[int]:
    found = chain(_reach(start, above, visible), _reach(start, below, visible))
    return [pk for _, pk in sorted(found)]


def _reach(start: int, neighbours: Neighbours, visible: set[int]) -> Iterator[tuple[int, int]]:
    """Each job with its distance. What lies behind a job that one may not see stays unknown."""
    queue, seen = [(0, start)], {start}
    for distance, pk in queue:
        yield distance, pk
        fresh = [other for other in neighbours[pk] if other not in seen] if pk in visible else []
        seen.update(fresh)
        queue += [(distance + 1, other) for other in fresh]


def _label(cycle: str, enabled: bool) -> str:
    if not enabled:
        return gettext("not effective")
    if cycle.isdecimal():
        return ngettext("{count} day before", "{count} days before", int(cycle)).format(count=int(cycle))
    return {"previous": pgettext("cycle", "previous"), "last_24_hours": gettext("last 24 hours")}.get(
        cycle, ""
    )
