"""Deactivating someone."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from tags.serving import keys
from tags.serving.models import Key
from workbench.projects import accounts
from workbench.projects.models import User
from workbench.signin import invitations
from workbench.signin.models import Invitation


@transaction.atomic
def deactivate(actor: User, user: User) -> None:
    """Their sessions, keys and invitations end for good, so that reactivating them brings none back."""
    accounts.change(actor, user, is_active=False)
    for key in Key.objects.filter(maker=user, revoked_at=None).select_related("project"):
        keys.revoke(actor, key)
    for invitation in Invitation.objects.filter(inviter=user):
        invitations.withdraw(actor, invitation)
    live = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [each.pk for each in live if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
