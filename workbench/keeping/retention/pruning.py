"""One pass of retention, which a worker makes every hour."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q

from workbench.catalog.bin import entries
from workbench.catalog.waking import wake
from workbench.keeping.models import Retention
from workbench.keeping.retention import logs, orphans, versions
from workbench.projects import access, audit
from workbench.projects.models import User

TASK = "workbench.keeping.tasks.prune"
INTERVAL = timedelta(hours=1)


def prune(now: datetime) -> dict[str, int]:
    policy = Retention.current()
    removed = {
        "bin": _empty_bin(now - timedelta(policy.bin_days)) if policy.bin_days else 0,
        "versions": versions.expire(policy, now),
        "logs": logs.remove(policy, now),
        "files": orphans.remove(now),
    }
    Retention.objects.update(pruned_at=now, removed=removed)
    return removed


def _empty_bin(before: datetime) -> int:
    count, old = 0, entries.listed().filter(deleted_at__lt=before)
    while True:
        with transaction.atomic():
            if (entry := old.first()) is None:
                return count
            entries.purge(entry)
        count += 1


def send_for_worker(now: datetime) -> None:
    due = Q(sent_at=None) | Q(sent_at__lt=now - INTERVAL)
    if Retention.objects.filter(due, pk=Retention.current().pk).update(sent_at=now):
        wake(TASK)


@transaction.atomic
def set_policy(user: User, **days: int | None) -> None:
    access.require_administrator(user)
    policy = Retention.current()
    if changed := {name: value for name, value in days.items() if getattr(policy, name) != value}:
        Retention.objects.update(**changed)
        said = (f"{name.replace('_', ' ')} {value or 'unlimited'}" for name, value in changed.items())
        audit.record(user, None, f"Changed retention: {', '.join(said)}")
