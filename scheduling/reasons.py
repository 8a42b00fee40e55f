"""Why a run has not started, down to the root cause."""

from dataclasses import dataclass
from functools import cache, partial

from django.utils import timezone

from scheduling.lineage import name_for
from scheduling.models import Run
from scheduling.readiness import Awaited, blockers
from scheduling.runs import may_read_log
from workbench.projects import access
from workbench.projects.models import User

State = Run.State
LONGEST_CHAIN = 25
_VERBS = {
    State.WAITING: "is waiting itself",
    State.PAUSED: "is paused",
    State.QUEUED: "is about to run",
    State.RUNNING: "is running",
    State.FAILED: "failed",
    State.CANCELLED: "was cancelled",
    State.SKIPPED: "was skipped",
    State.SUPERSEDED: "wrote nothing, as a later date's rows were there",
}


@dataclass(frozen=True)
class Reason:
    text: str
    run: Run | None = None
    """The run that it speaks of, if the user may see that."""


def reasons(user: User, run: Run) -> list[Reason]:
    """A chain, in which each link is why the one before waits. The last is the root cause."""
    chain: list[Reason] = []
    may_view = cache(partial(access.can, user, access.Action.VIEW))
    while len(chain) < LONGEST_CHAIN:
        waiting_for = blockers(run) if run.state == State.WAITING else []
        if not waiting_for:
            own = _own_reason(user, run)
            return [*chain, Reason(own)] if own else chain
        awaited = max(waiting_for, key=_gravity)
        others = sum(may_view(each.job) for each in waiting_for if each is not awaited)
        chain.append(_waits_for(user, awaited, others))
        if chain[-1].run is None:
            break
        run = chain[-1].run
    return chain


def _gravity(awaited: Awaited) -> tuple[bool, bool]:
    """What needs a person comes before what only needs time."""
    state = awaited.run and awaited.run.state
    return state not in (None, State.WAITING, *Run.ACTIVE), state == State.WAITING


def _waits_for(user: User, awaited: Awaited, others: int) -> Reason:
    more = f" (and {others:,} more)" if others else ""
    if not access.can(user, access.Action.VIEW, awaited.job):
        return Reason(f"It waits for {name_for(user, awaited.job)}{more}.")
    run = awaited.run
    planned = f"is planned for {timezone.localtime(awaited.at):%Y-%m-%d %H:%M}"
    verb = _VERBS[State(run.state)] if run else awaited.why or planned
    return Reason(f"It waits for {awaited.job} for {awaited.business_date}{more}, which {verb}.", run)


def _own_reason(user: User, run: Run) -> str:
    match run.state:
        case State.PAUSED:
            return run.note
        case State.FAILED:
            return run.error if may_read_log(user, run) else ""
        case State.QUEUED if run.sent_at:
            return "It waits for a worker to take it."
        case State.QUEUED:
            return "It waits for its turn: as many runs as are allowed at once are going on."
        case State.WAITING if run.hold:
            return run.hold if may_read_log(user, run) else "It waits for its source's data."
        case State.WAITING if run.not_before and run.not_before > timezone.now():
            return f"It failed, and is tried again at {timezone.localtime(run.not_before):%H:%M:%S}."
        case State.WAITING:
            return (
                "It waits for the earlier dates of its backfill."
                if run.backfill_id
                else "It is about to be queued."
            )
    return ""
