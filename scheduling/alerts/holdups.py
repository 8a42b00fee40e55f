"""Which runs a run holds up, and which runs are at the root of a wait."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from scheduling.definitions import Policy
from scheduling.dependencies import cycle_dates
from scheduling.models import Dependency, Run
from scheduling.readiness import blockers

State = Run.State


def held_up_by(root: Run) -> list[Run]:
    """Goes layer by layer, with a few queries for each, however many runs wait."""
    found: dict[int, Run] = {}
    layer = [] if root.trigger == Run.Trigger.MANUAL else [root]
    while layer:
        new = {run.pk: run for run in _waiting_for(layer) if run.pk not in found and run != root}
        found |= new
        layer = list(new.values())
    return list(found.values())


def _waiting_for(layer: list[Run]) -> Iterator[Run]:
    upstream: dict[tuple[int, date], set[Run]] = defaultdict(set)
    for run in layer:
        upstream[run.job_id, run.business_date].add(run)
    jobs = {run.job_id for run in layer}
    relays = _following_data(jobs)
    edges = Dependency.objects.filter(enabled=True, upstream__in=jobs | relays)
    of_job = defaultdict(list)
    for edge in edges:
        of_job[edge.job_id].append(edge)
    waiting = Run.objects.filter(
        state=State.WAITING, backfill=layer[0].backfill_id, job__in=edges.values("job")
    )
    for run in waiting.exclude(trigger=Run.Trigger.MANUAL).select_related("job__published"):
        if any(edge.upstream_id in relays for edge in of_job[run.job_id]):
            if any(awaited.run in layer for awaited in blockers(run)):
                yield run
        elif any(_waits(run, edge, layer, upstream) for edge in of_job[run.job_id]):
            yield run


def _following_data(jobs: set[int]) -> set[int]:
    """The jobs that their data would start, which pass a wait on before they have a run."""
    found: set[int] = set()
    following = Dependency.objects.filter(job__seen_version__isnull=False).values_list("job", flat=True)
    while jobs := set(following.filter(upstream__in=jobs)) - found:
        found |= jobs
    return found


def _waits(run: Run, edge: Dependency, layer: list[Run], upstream: dict[tuple[int, date], set[Run]]) -> bool:
    if edge.is_own_previous:
        return any(other.job_id == run.job_id and other.moment < run.moment for other in layer)
    edge.job = run.job
    in_cycle = {
        other for day in cycle_dates(edge, run.business_date) for other in upstream[edge.upstream_id, day]
    }
    if in_cycle and edge.policy != Policy.ALL:
        return any(awaited.run in in_cycle for awaited in blockers(run))
    return bool(in_cycle)


class Roots:
    """Remembers what it has walked, since the runs that are late together wait for the same few."""

    def __init__(self) -> None:
        self.awaited: dict[Run, list[Run]] = {}

    def of(self, run: Run) -> list[Run]:
        """The run itself, if it waits for no other run."""
        seen, ahead, roots = {run}, [run], []
        while ahead:
            current = ahead.pop()
            if current not in self.awaited:
                waiting_for = blockers(current) if current.state == State.WAITING else []
                self.awaited[current] = [awaited.run for awaited in waiting_for if awaited.run]
            if not self.awaited[current]:
                roots.append(current)
            ahead += set(self.awaited[current]) - seen
            seen.update(self.awaited[current])
        return roots or [run]
