"""Turns a run's trouble into an alert, or adds it to the alert that has the same cause."""

from datetime import datetime, time, timedelta

from django.db.models import F

from scheduling.alerts import audience, holdups
from scheduling.alerts.models import Alert, Incident
from scheduling.models import Run

Kind = Alert.Kind
FAILURES = (Kind.FAILED, Kind.TIMED_OUT)
FLAPPING = timedelta(hours=1)
"""A job that fails and succeeds by turns raises one alert in this time."""


def kind_of_failure(run: Run) -> Kind:
    return Kind.TIMED_OUT if run.timed_out else Kind.FAILED


def report(run: Run, kind: Kind, now: datetime, *, wanted: bool = True) -> Alert | None:
    """Call it in a transaction. The incident's unique key lets one of two beats through."""
    attempt = run.attempt if kind in FAILURES else 0
    incident, is_new = Incident.objects.get_or_create(run=run, kind=kind, attempt=attempt)
    if not (is_new and wanted):
        return incident.alert
    alert = _ongoing(run, kind, now) or Alert.objects.create(kind=kind, job=run.job, run=run, created_at=now)
    incident.alert = alert
    incident.save(update_fields=["alert"])
    held_up = holdups.held_up_by(run)
    alert.held_up.add(*held_up)
    audience.tell(alert, run, now)
    if not run.backfill_id:
        audience.tell_owners(alert, held_up, now)
    return alert


def _ongoing(run: Run, kind: Kind, now: datetime) -> Alert | None:
    alike = Alert.objects.filter(job=run.job, kind=kind, run__backfill=run.backfill_id).order_by("pk")
    if run.backfill_id:
        not_resumed = alike.filter(incidents__run=F("run"), incidents__attempt=F("run__attempt"))
        return (not_resumed if kind in FAILURES else alike).last()
    zone = run.job.project.zone
    midnight = datetime.combine(now.astimezone(zone).date(), time(), zone)
    today = alike.filter(created_at__gte=midnight, run__requested_by=run.requested_by_id).last()
    if today is None or now - today.created_at < FLAPPING:
        return today
    recovered = run.job.runs.filter(state=Run.State.SUCCEEDED, finished_at__gt=today.created_at).exists()
    return None if recovered else today
