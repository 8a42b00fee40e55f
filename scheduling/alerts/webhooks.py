"""Webhooks, which only site administrators set up. A job names them by their codes."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from scheduling.alerts import deliveries
from scheduling.alerts.audience import wishes
from scheduling.alerts.models import Webhook, new_salt
from scheduling.models import Job
from workbench.engine.errors import Finding, Invalid
from workbench.projects import access, audit
from workbench.projects.models import Project, User


def webhook_choices(project: Project) -> list[tuple[str, str]]:
    """The code and name of each webhook that the project's jobs may use."""
    return list(Webhook.objects.filter(projects=project.home).values_list("code", "name"))


def users_of(webhook: Webhook) -> list[Job]:
    jobs = Job.objects.filter(project__webhooks=webhook).select_related("project", "published")
    return [job for job in jobs if webhook.code in wishes(job).webhooks]


@transaction.atomic
def save(
    user: User, webhook: Webhook, *, code: str, name: str, address: str, projects: Iterable[Project]
) -> None:
    access.require_administrator(user)
    if fault := _fault_in(address):
        raise Invalid([Finding(("address",), fault)])
    if Webhook.objects.filter(code=code).exclude(pk=webhook.pk).exists():
        raise Invalid([Finding(("code",), gettext("There is a webhook “{code}” already.").format(code=code))])
    before, after = set(webhook.projects.all() if webhook.pk else ()), set(projects)
    moved = webhook.address != address
    webhook.code, webhook.name, webhook.address = code, name, address
    webhook.save()
    webhook.projects.set(after)
    _record(user, after - before, f"Allowed the webhook {code}")
    _record(user, before - after, f"Withdrew the webhook {code}")
    _record(user, before & after if moved else (), f"Changed the address of the webhook {code}")


def _fault_in(address: str) -> str:
    if not (address.isascii() and address.isprintable()) or " " in address:
        return gettext("Write spaces and letters outside ASCII in their encoded form, such as %20.")
    try:
        parts = urlsplit(address)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        return gettext("Give an http or https address, such as https://example.com/alerts.")
    return (
        gettext("Leave out the username and password: the signature says who calls.")
        if "@" in parts.netloc
        else ""
    )


@transaction.atomic
def renew_secret(user: User, webhook: Webhook) -> None:
    access.require_administrator(user)
    webhook.salt = new_salt()
    webhook.save(update_fields=["salt"])
    _record(user, webhook.projects.all(), f"Replaced the secret of the webhook {webhook.code}")


@transaction.atomic
def send_test(user: User, webhook: Webhook) -> None:
    access.require_administrator(user)
    webhook.deliveries.create(due_at=(now := timezone.now()))
    deliveries.wake_workers(now)


@transaction.atomic
def delete(user: User, webhook: Webhook) -> None:
    access.require_administrator(user)
    _record(user, webhook.projects.all(), f"Deleted the webhook {webhook.code}")
    webhook.delete()


def _record(user: User, projects: Iterable[Project], action: str) -> None:
    for project in projects:
        audit.record(user, project, action)
