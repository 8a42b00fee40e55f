"""Tells people where the rows are. The link carries no right: its page asks who is reading."""

from collections.abc import Sequence
from smtplib import SMTPException

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction

from etl.connections.models import SentLink
from scheduling.context import RunContext
from workbench.catalog.reading import Snapshot
from workbench.engine.errors import UserError
from workbench.projects import access, inbox
from workbench.projects.access import Action


def send(context: RunContext, snapshot: Snapshot, usernames: Sequence[str], is_all: bool) -> None:
    """A failure fails the run only if the link `is_all` that it delivers."""
    run, dataset, unsent = context.run, snapshot.dataset, []
    path = f"{dataset.get_absolute_url()}?version={snapshot.version.pk}"
    # Headers get codes alone, and never a name, which is users' text.
    title = f"{dataset} for {run.business_date} is ready"
    body = f"{title}. Sign in to see or download it:\n\n{settings.SITE_URL}{path}\n"
    told = SentLink.objects.filter(run=run).values("username")
    for person in access.people().filter(username__in=usernames).exclude(username__in=told):
        if not access.can(person, Action.READ, dataset, in_part=True):
            context.log(f"{person.username} may not read {dataset}, and gets no link.")
            continue
        if settings.EMAIL_HOST and settings.SITE_URL and person.email:
            headers = {"Auto-Submitted": "auto-generated"}
            try:
                EmailMessage(f"[Tagloom] {title}", body, to=[person.email], headers=headers).send()
            except (SMTPException, OSError, ValueError):
                unsent.append(person.username)
                continue
            context.log(f"Emailed a link to {person.username}.")
        else:
            lack = "they have no address" if person.email == "" else "the site has no mail server or address"
            context.log(f"The link for {person.username} is only in their inbox here, since {lack}.")
        with transaction.atomic():
            SentLink.objects.get_or_create(run=run, username=person.username)
            inbox.tell([person], f"{title}.", path)
    if unsent:
        cause = f"The mail server did not take the link for {', '.join(unsent)}."
        if is_all:
            raise UserError(cause)
        context.log(cause)
