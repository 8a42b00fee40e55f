"""Links with which a person chooses a new password."""

from datetime import timedelta

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils import timezone
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from workbench.engine.errors import UserError
from workbench.projects import access, accounts, audit
from workbench.projects.models import User
from workbench.signin import mailing
from workbench.signin.models import ResetMail

BETWEEN_MAILS = timedelta(minutes=5)


class Tokens(PasswordResetTokenGenerator):
    """Setting a password, signing in or a new email address voids one."""

    key_salt = "password reset"


def _path_for(user: User) -> str:
    uid = urlsafe_base64_encode(force_bytes(user.pk))
    return reverse("password_reset", args=[uid, Tokens().make_token(user)])


def make_link(actor: User, user: User) -> str:
    """Its path, which an administrator passes on."""
    access.require_administrator(actor)
    if not access.people().contains(user):
        raise UserError(_("%(name)s is deactivated, and cannot have a password link.") % {"name": user})
    audit.record(actor, None, f"Made a password link for {user.username}")
    return _path_for(user)


def mail_link(email: str) -> None:
    """Those who have no password get none this way, or it would outlast their account at the provider."""
    now = timezone.now()
    for user in accounts.with_email(email):
        if user.is_active and user.has_usable_password():
            ResetMail.objects.filter(user=user, at__lte=now - BETWEEN_MAILS).delete()
            if ResetMail.objects.get_or_create(user=user, defaults={"at": now})[1]:
                text = _(
                    "Someone asked for a new password for %(name)s. If it was you, choose one with this "
                    "link, which works once, for three days. If not, do nothing."
                )
                text %= {"name": user.username}
                mailing.send(user.email, _("Choose a new password"), text, _path_for(user))
