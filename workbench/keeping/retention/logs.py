"""Old logs, alerts and messages. Runs themselves stay: schedules and dependencies go by them."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet

from scheduling.alerts.models import Alert, Delivery, Incident
from scheduling.models import LogLine, Run
from workbench.catalog import records
from workbench.catalog.models import Lease
from workbench.keeping.models import Retention
from workbench.projects.models import AuditEntry, Message

REMOVED = "The rest of this log was removed, since it was older than the site keeps logs."


def remove(policy: Retention, now: datetime) -> int:
    count = _shorten_logs(now - timedelta(policy.log_days)) if policy.log_days else 0
    for doomed in _doomed(policy, now):
        # In batches, so that no run waits long for the write lock.
        for ids in records.in_batches(list(doomed.values_list("pk", flat=True))):
            with transaction.atomic():
                if doomed.model is Alert:
                    # Without its incident, a trouble would be reported anew.
                    Incident.objects.filter(alert__in=ids).update(alert=None)
                doomed.model._base_manager.filter(pk__in=ids).delete()
            count += len(ids)
    return count


def _shorten_logs(before: datetime) -> int:
    count, old = 0, LogLine.objects.filter(at__lt=before, run__finished_at__lt=before).exclude(text=REMOVED)
    old = old.exclude(run__state__in=Run.OPEN)
    for ids in records.in_batches(set(old.values_list("run", flat=True))):
        with transaction.atomic():
            count += old.filter(run__in=ids).delete()[0]
            LogLine.objects.filter(run__in=ids, text=REMOVED).delete()
            LogLine.objects.bulk_create(LogLine(run_id=run, text=REMOVED) for run in ids)
    return count


def _doomed(policy: Retention, now: datetime) -> Iterator[QuerySet]:
    yield apps.get_model("sessions.Session").objects.filter(expire_date__lt=now)
    yield Lease.objects.filter(heartbeat_at__lt=now - timedelta(1))
    if policy.message_days:
        before = now - timedelta(policy.message_days)
        unsent = (Delivery.State.PENDING, Delivery.State.SENDING)
        alerts = Alert.objects.filter(created_at__lt=before).exclude(deliveries__state__in=unsent)
        yield alerts.exclude(run__state__in=Run.OPEN).exclude(held_up__state__in=Run.OPEN)
        yield Delivery.objects.filter(alert=None, due_at__lt=before).exclude(state__in=unsent)
        yield Message.objects.filter(at__lt=before)
    if policy.audit_days:
        before = now - timedelta(policy.audit_days)
        yield AuditEntry.objects.filter(at__lt=before)
        for name in ("AccessAttempt", "AccessFailureLog", "AccessLog"):
            yield apps.get_model("axes", name).objects.filter(attempt_time__lt=before)
