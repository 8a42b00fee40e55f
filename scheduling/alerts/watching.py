"""Finds trouble by polling the runs, so that no crash between a failure and its alert loses one."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from scheduling.alerts import deliveries, lateness, pulses, raising
from scheduling.alerts.audience import wishes
from scheduling.alerts.holdups import Roots
from scheduling.alerts.models import Alert, Incident
from scheduling.guarding import guarded
from scheduling.models import Run

Kind = Alert.Kind
NEWS = timedelta(days=30)
"""Older failures are not searched."""
RUNS_AT_ONCE = 200
SECONDS_AT_ONCE = 0.1
"""For each step, as beat has runs to start. The next pass goes on with the rest."""


def watch(now: datetime) -> None:
    if (pulses.age("beat") or 0) > lateness.DOWNTIME.total_seconds():
        lateness.forgive_downtime(now)
    pulses.give("beat")
    _each(_new_failures(now), _report_failure, now)
    _each(_new_holds(), lambda run, now: raising.report(run, Kind.HELD, now), now)
    _each(lateness.without_deadline(), lateness.set_deadline, now)
    _each(lateness.overdue(now), partial(lateness.judge, roots=Roots()), now)
    deliveries.wake_workers(now)


def _new_failures(now: datetime) -> QuerySet[Run]:
    known = Incident.objects.filter(
        run=OuterRef("pk"), kind__in=raising.FAILURES, attempt=OuterRef("attempt")
    )
    return Run.objects.filter(
        ~Exists(known), state=Run.State.FAILED, finished_at__gte=now - NEWS, parent=None
    )


def _report_failure(run: Run, now: datetime) -> None:
    raising.report(run, raising.kind_of_failure(run), now, wanted=wishes(run.job).failure)


def _new_holds() -> QuerySet[Run]:
    known = Incident.objects.filter(run=OuterRef("pk"), kind=Kind.HELD)
    return Run.objects.filter(~Exists(known), state=Run.State.WAITING).exclude(hold="")


def _each(runs: QuerySet[Run], handle: Callable[[Run, datetime], object], now: datetime) -> None:
    # Sorted here: asked to order by id, SQLite walks the whole table in place of the index on the state.
    ids = sorted(runs.values_list("pk", flat=True))[:RUNS_AT_ONCE]
    if not ids:
        return
    with transaction.atomic():
        batch = list(runs.filter(pk__in=ids).select_related("job__project", "job__published").order_by("pk"))
        until = time.monotonic() + SECONDS_AT_ONCE
        for run in batch:
            if guarded(handle, run, now) and time.monotonic() > until:
                return
