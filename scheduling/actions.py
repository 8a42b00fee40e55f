"""What an operator does to a run or a job. Each is recorded with who did it."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Case, Q, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import dispatch
from scheduling.models import Job, Run
from scheduling.runs import AFRESH, RunOrder, create_run, require_runnable
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import User
from workbench.ui.words import term

State = Run.State
MARKABLE = (State.WAITING, State.PAUSED, State.FAILED, State.CANCELLED, State.SKIPPED, State.SUPERSEDED)
RESUMABLE = (State.FAILED, State.CANCELLED)
PAUSABLE = (State.WAITING, State.QUEUED)
_REFUSALS = {
    "cancelled": _("Run {id} cannot be cancelled: its state is now {state}."),
    "marked as a success": _("Run {id} cannot be marked as a success: its state is now {state}."),
    "paused": _("Run {id} cannot be paused: its state is now {state}."),
    "resumed": _("Run {id} cannot be resumed: its state is now {state}."),
}


@transaction.atomic
def _change(user: User, run: Run, verb: str, states: Iterable[str], **changes: Any) -> None:
    access.require(user, Action.WRITE, run.root.job)
    if not Run.objects.filter(pk=run.pk, state__in=states).update(**changes):
        run.refresh_from_db()
        raise UserError(_REFUSALS[verb].format(id=run.pk, state=term(run.state)))
    run.log.create(text=f"{verb.capitalize()} by {user}.")
    audit.record(
        user, run.job.project, f"{verb.capitalize()} run {run.pk} of {run.job} for {run.business_date}"
    )
    dispatch.ended(run)


def cancel(user: User, run: Run) -> None:
    """An attempt learns of it with its next heartbeat, and can no longer commit."""
    _change(user, run, "cancelled", Run.OPEN, state=State.CANCELLED, finished_at=timezone.now())


def mark_success(user: User, run: Run) -> None:
    """Lets its dependents start. They read its latest earlier data."""
    note = f"{user} {Run.MARKED}"
    _change(
        user,
        run,
        "marked as a success",
        MARKABLE,
        state=State.SUCCEEDED,
        # An attempt before a retry's wait has no recorded end, and so no duration.
        started_at=Case(When(finished_at__isnull=False, then="started_at")),
        finished_at=Coalesce("finished_at", Value(timezone.now())),
        note=note,
        error="",
    )


def pause(user: User, run: Run) -> None:
    note = f"{user} paused it."
    _change(user, run, "paused", PAUSABLE, state=State.PAUSED, paused_with_job=False, sent_at=None, note=note)


def resume(user: User, run: Run) -> None:
    """Its source may have had commits meanwhile, so a hold is looked at anew."""
    _change(
        user, run, "resumed", [State.PAUSED], state=State.WAITING, look_at=timezone.now(), note="", hold=""
    )


@transaction.atomic
def waive(user: User, run: Run, seen: int) -> None:
    """Lets a held run go on with what there is. `seen` is the attempt whose hold the user was shown."""
    access.require(user, Action.WRITE, run.root.job)
    if not Run.objects.filter(pk=run.pk, attempt=seen).exclude(hold="").update(hold="", waived=True):
        raise UserError(
            gettext("Run {run} has changed since you looked. Here is how it stands now.").format(run=run.pk)
        )
    _change(user, run, "resumed", [State.WAITING], look_at=timezone.now())


@transaction.atomic
def resume_nodes(user: User, run: Run) -> None:
    """Takes a workflow up from its failed nodes, on the revision that is published now."""
    require_runnable(user, run.job)
    if not run.job.kind.has_nodes:
        raise UserError(gettext("{job} has no nodes. Rerun it instead.").format(job=run.job))
    changes = AFRESH | {"look_at": timezone.now(), "revision": run.job.published}
    _change(user, run, "resumed", RESUMABLE, **changes)


@transaction.atomic
def rerun(user: User, run: Run, insist: bool = False) -> Run:
    """The same planned time and parameters, on the revision that is published now."""
    run = run.root
    engine = Engine(run.asked_engine) if run.asked_engine else None
    order = RunOrder(run.business_date, engine, run.parameters, insist)
    again = create_run(user, run.job, order, run.planned_at)
    dispatch.advance()
    return again


@transaction.atomic
def set_paused(user: User, job: Job, paused: bool) -> None:
    """While a job is paused, its scheduled runs are made but do not start. Resuming starts them in order."""
    access.require(user, Action.WRITE, job)
    job.paused_by = user if paused else None
    job.save(update_fields=["paused_by"])
    audit.record(user, job.project, f"{'Paused' if paused else 'Resumed'} {job}")
    if paused:
        dispatch.pause_with(job, job.runs.filter(trigger__in=Run.AUTOMATIC))
    else:
        own = Run.objects.filter(Q(job=job, parent=None) | Q(parent__job=job), state=State.PAUSED)
        own.filter(paused_with_job=True).update(state=State.WAITING, look_at=timezone.now(), note="", hold="")
    dispatch.advance()
