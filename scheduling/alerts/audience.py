"""Who is told of an alert, and by which ways."""

from collections.abc import Iterable
from datetime import datetime

from django.conf import settings
from django.db.models import Q

from scheduling.alerts.models import Alert, Delivery, Notice, Webhook
from scheduling.definitions import Alerts
from scheduling.models import Job, Run
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User


def wishes(job: Job) -> Alerts:
    """Read apart from the rest, so that a job whose definition is broken still alerts."""
    return Alerts.parse(job.published.data.get("alerts", {}) if job.published else {})


def tell(alert: Alert, run: Run, now: datetime) -> None:
    """Tells those who watch this run's job. Nobody hears of one alert twice."""
    wanted, in_app_only = wishes(run.job), run.trigger == Run.Trigger.MANUAL
    named = Q(pk__in=[run.job.owner_id, run.requested_by_id]) | Q(username__in=wanted.notify)
    for person in access.people().filter(named):
        if access.can(person, Action.VIEW, run.job):
            _notify(alert, person, run, now, by_email=wanted.email and not in_app_only)
    if not in_app_only:
        for webhook in Webhook.objects.filter(code__in=wanted.webhooks, projects=run.job.project.home):
            Delivery.objects.get_or_create(alert=alert, webhook=webhook, defaults={"run": run, "due_at": now})


def tell_owners(alert: Alert, held_up: Iterable[Run], now: datetime) -> None:
    """Those who may not view the cause hear only when their own run is late."""
    of_owner: dict[int, Run] = {}
    for run in held_up:
        if run.job.owner_id not in of_owner and wishes(run.job).failure:
            of_owner[run.job.owner_id] = run
    for owner in access.people().filter(pk__in=of_owner):
        if access.can(owner, Action.VIEW, alert.job):
            run = of_owner[owner.pk]
            _notify(alert, owner, run, now, by_email=wishes(run.job).email)


def _notify(alert: Alert, person: User, run: Run, now: datetime, *, by_email: bool) -> None:
    Notice.objects.get_or_create(alert=alert, user=person, defaults={"run": run})
    if by_email and settings.EMAIL_HOST and person.email:
        Delivery.objects.get_or_create(alert=alert, user=person, defaults={"due_at": now})
