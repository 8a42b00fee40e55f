"""Why a run has not started, down to the root cause."""

from dataclasses import dataclass
from functools import cache, partial

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.lineage import name_for
from scheduling.models import Run
from scheduling.readiness import Awaited, blockers
from scheduling.runs import may_read_log
from workbench.projects import access
from workbench.projects.models import User

State = Run.State
LONGEST_CHAIN = 25
_VERBS = {
    State.WAITING: _("is waiting itself"),
    State.PAUSED: _("is paused"),
    State.QUEUED: _("is about to run"),
    State.RUNNING: _("is running"),
    State.FAILED: _("failed"),
    State.CANCELLED: _("was cancelled"),
    State.SKIPPED: _("was skipped"),
    State.SUPERSEDED: _("wrote nothing, as a later date's rows were there"),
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
    more = " " + gettext("(and {others:,} more)").format(others=others) if others else ""
    if not access.can(user, access.Action.VIEW, awaited.job):
        return Reason(
            gettext("It waits for {name_for}{more}.").format(name_for=name_for(user, awaited.job), more=more)
        )
    run = awaited.run
    planned = gettext("is planned for {at}").format(at=f"{timezone.localtime(awaited.at):%Y-%m-%d %H:%M}")
    verb = _VERBS[State(run.state)] if run else awaited.why or planned
    return Reason(
        gettext("It waits for {job} for {business_date}{more}, which {verb}.").format(
            job=awaited.job, business_date=awaited.business_date, more=more, verb=verb
        ),
        run,
    )


def _own_reason(user: User, run: Run) -> str:
    match run.state:
        case State.PAUSED:
            return run.note
        case State.FAILED:
            return run.error if may_read_log(user, run) else ""
        case State.QUEUED if run.sent_at:
            return gettext("It waits for a worker to take it.")
        case State.QUEUED:
            return gettext("It waits for its turn: as many runs as are allowed at once are going on.")
        case State.WAITING if run.hold:
            return run.hold if may_read_log(user, run) else gettext("It waits for its source's data.")
        case State.WAITING if run.not_before and run.not_before > timezone.now():
            return gettext("It failed, and is tried again at {at}.").format(
                at=f"{timezone.localtime(run.not_before):%H:%M:%S}"
            )
        case State.WAITING:
            return (
                gettext("It waits for the earlier dates of its backfill.")
                if run.backfill_id
                else gettext("It is about to be queued.")
            )
    return ""
