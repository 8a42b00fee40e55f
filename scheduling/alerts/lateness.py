"""When a run that has not finished counts as late, and whose fault that is."""

from datetime import UTC, datetime, time, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from scheduling.alerts import audience, raising
from scheduling.alerts.audience import wishes
from scheduling.alerts.holdups import Roots
from scheduling.alerts.models import Alert, Deadline
from scheduling.models import Run

Kind = Alert.Kind
DOWNTIME = timedelta(minutes=5)
CATCH_UP = timedelta(hours=1)
"""The least time that runs get after downtime."""
LOOK_AGAIN = timedelta(minutes=15)


def due_at(run: Run) -> datetime | None:
    wanted, planned, zone = wishes(run.job), run.moment.astimezone(UTC), run.job.project.zone
    limits = [planned + timedelta(minutes=wanted.late_minutes)] if wanted.late_minutes else []
    if wanted.deadline:
        day, at = planned.astimezone(zone).date(), time.fromisoformat(wanted.deadline)
        times = (datetime.combine(day + timedelta(days), at, zone).astimezone(UTC) for days in (0, 1))
        limits.append(next(limit for limit in times if limit > planned))
    if not limits:
        return None
    due = min(limits)
    if run.created_at - planned > DOWNTIME and due < run.created_at + CATCH_UP:
        return run.created_at + max(due - planned, CATCH_UP)
    return due


def _watched() -> QuerySet[Run]:
    return Run.objects.filter(state__in=Run.OPEN, trigger__in=Run.AUTOMATIC)


def without_deadline() -> QuerySet[Run]:
    return _watched().filter(~Exists(Deadline.objects.filter(run=OuterRef("pk"))))


def set_deadline(run: Run, now: datetime) -> None:
    Deadline.objects.get_or_create(run=run, defaults={"look_at": due_at(run) or now + LOOK_AGAIN})


def overdue(now: datetime) -> QuerySet[Run]:
    passed = Deadline.objects.filter(look_at__lte=now)
    passed.exclude(run__state__in=Run.OPEN).delete()
    return Run.objects.filter(pk__in=passed.values("run"))


def forgive_downtime(now: datetime) -> None:
    Deadline.objects.filter(look_at__lt=now + CATCH_UP).update(look_at=now + CATCH_UP)


def judge(run: Run, now: datetime, roots: Roots) -> None:
    deadline, due = Deadline.objects.filter(run=run), due_at(run)
    deadline.update(look_at=due if due and due > now else now + LOOK_AGAIN)
    # A pause is meant, and a hold has its own alert.
    if due is None or due > now or run.state == Run.State.PAUSED or run.hold:
        return
    if (causes := roots.of(run)) != [run]:
        for cause in causes:
            _blame(cause, run, now)
    elif _was_kept_waiting(run) and deadline.filter(extended=False).exists():
        deadline.update(look_at=now + (due - run.moment), extended=True)
    elif not run.incidents.filter(kind=Kind.BLOCKING).exists():
        raising.report(run, Kind.LATE, now)


def _was_kept_waiting(run: Run) -> bool:
    """An alert has spoken of it already, and the cause of that is gone."""
    return run.blocking_alerts.exists() or run.incidents.filter(kind=Kind.HELD).exists()


def _blame(root: Run, late: Run, now: datetime) -> None:
    """A run that is late because of another joins that one's alert."""
    alert = Alert.objects.filter(incidents__run=root).order_by("pk").last()
    if alert := alert or raising.report(root, _trouble_of(root, now), now):
        alert.held_up.add(late)
        audience.tell(alert, late, now)


def _trouble_of(root: Run, now: datetime) -> Alert.Kind:
    """The kind that it would be reported as on its own, so that it is not reported twice."""
    if root.state == Run.State.FAILED and wishes(root.job).failure:
        return raising.kind_of_failure(root)
    if root.state == Run.State.WAITING and root.hold:
        return Kind.HELD
    is_going = root.state in (Run.State.WAITING, *Run.ACTIVE)
    return Kind.LATE if is_going and (due := due_at(root)) and due <= now else Kind.BLOCKING
