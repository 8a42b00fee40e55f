"""Invitations to make an account. Only site administrators invite, since they vouch for the address."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from workbench.engine.errors import UserError
from workbench.projects import access, accounts, audit, groups, services
from workbench.projects.models import Project, Role, User
from workbench.signin import mailing
from workbench.signin.models import Invitation

DAYS = 7


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def in_force() -> QuerySet[Invitation]:
    inviters = access.people().filter(is_superuser=True)
    return Invitation.objects.filter(expires_at__gt=timezone.now(), inviter__in=inviters)


def find(token: str) -> Invitation | None:
    return in_force().filter(digest=_digest(token)).first()


@transaction.atomic
def invite(
    actor: User, email: str, project: Project | None = None, role: str = "", groups: Iterable[Group] = ()
) -> str:
    """The path of its link. It takes the place of an earlier one for the address."""
    access.require_administrator(actor)
    accounts.require_free_email(email)
    Invitation.objects.filter(email__iexact=email).delete()
    token = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        email=email,
        digest=_digest(token),
        project=project,
        role=role if project else "",
        inviter=actor,
        expires_at=timezone.now() + timedelta(DAYS),
    )
    invitation.groups.set(groups)
    audit.record(actor, None, f"Invited {email}")
    return reverse("invitation", args=[token])


def mail(inviter: User, email: str, path: str) -> bool:
    text = _(
        "%(name)s invites you to Tagloom. Make your account with this link, which works once, for a week."
    )
    text %= {"name": inviter}
    return mailing.send(email, _("You are invited"), text, path)


@transaction.atomic
def withdraw(actor: User, invitation: Invitation) -> None:
    access.require_administrator(actor)
    invitation.delete()
    audit.record(actor, None, f"Withdrew the invitation of {invitation.email}")


@transaction.atomic
def accept(invitation: Invitation, user: User) -> User:
    """Saves the new `user`, with what they were invited to."""
    joined = list(invitation.groups.all())
    if not in_force().filter(pk=invitation.pk).delete()[0]:
        raise UserError(_("This invitation has been used or withdrawn."))
    user.email = invitation.email
    accounts.create(user, f"Accepted the invitation of {invitation.inviter.username}")
    if invitation.project:
        services.set_role(invitation.inviter, invitation.project, user, Role(invitation.role))
    groups.set_groups(invitation.inviter, user, joined)
    return user
