"""The values that one run receives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from scheduling.definitions import Depends
from scheduling.dependencies import cycle_dates, pick, stated_upstreams
from scheduling.models import Dependency, Job, Run
from scheduling.passing import senders
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.projects import access
from workbench.projects.limits import WHOLE
from workbench.projects.models import User

ENDED_WELL = (Run.State.SUCCEEDED, Run.State.SUPERSEDED)


@dataclass(frozen=True)
class Received:
    name: str
    value: str
    run: Run | None = None
    """The one that passed it. With none, the value is the sender's default."""

    def sources(self) -> list[Dataset]:
        """A value is data: it is as restricted as whatever its run read."""
        quoted = self.run.log_sources.select_related("dataset") if self.run and self.run.pk else []
        if any(each.dataset is None for each in quoted):
            raise UserError(f"${{{self.name}}} was made from a dataset that is gone. Rerun {self.run}.")
        return [each.dataset for each in quoted if each.dataset]


def answer_for(run: Run, user: User, source: Dataset) -> None:
    """A run takes a value only if it could read all that this may be made of, and then quotes that."""
    if run.pk:
        run.log_sources.get_or_create(dataset=source, limits=WHOLE.dump())
    for reader in [user, run.job.owner] if source.restricted else [user]:
        access.require(reader, access.Action.READ, source)


def noted(received: Iterable[Received]) -> dict[str, dict[str, object]]:
    """As a run keeps them."""
    return {each.name: {"value": each.value, "run": each.run and each.run.pk} for each in received}


def from_upstream(run: Run, names: list[str]) -> Iterator[Received]:
    """From the last run that its dependency joins. One that passed nothing, as a dry run, does not count."""
    definition = run.definition
    found = dict(senders.of(definition))
    for name in (name for name in names if name in definition.receives):
        sender = found.get(name)
        if not sender or (run.pk and not run.job.dependencies.filter(upstream=sender, enabled=True).exists()):
            raise UserError(f"No upstream job passes ${{{name}}} any more. Submit {run.job} again.")
        dependency = _dependency(run.job, definition.depends, sender)
        done = sender.runs.filter(
            business_date__in=cycle_dates(dependency, run.business_date), state__in=ENDED_WELL, undone=False
        )
        # A rerun stands for its planned time.
        latest = {
            (each.business_date, each.planned_at): each
            for each in done.exclude(passed={}).order_by("finished_at", "pk")
            if name in each.passed
        }
        picked = pick(dependency, [(each.moment, each) for each in latest.values()], run.moment)
        yield _taken(name, run, picked[-1][1] if picked else None, senders.passed_by(sender)[name])


def from_nodes(run: Run, names: list[str], run_of: Callable[[str], Run | None]) -> Iterator[Received]:
    """From the nodes of its workflow that have an edge to it."""
    for name, (step, *_) in run.root.definition.passed_to(run.node).items():
        if name in names:
            sent = run_of(step.id)
            default = step.job.kind.passes(step.revision.definition)[name]
            yield _taken(name, run, sent if sent and name in sent.passed else None, default)


def _taken(name: str, run: Run, sent: Run | None, default: str) -> Received:
    return Received(name, sent.passed[name] if sent else Macros(run.business_date).expand(default), sent)


def _dependency(job: Job, stated: list[Depends], sender: Job) -> Dependency:
    """From the definition, since that of a trial run need not be published."""
    depends = stated_upstreams(None, job, stated).get(sender) or Depends(job=sender.code)
    return Dependency(job=job, upstream=sender, cycle=str(depends.cycle), policy=depends.policy)
