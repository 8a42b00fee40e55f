"""Which account belongs to a person whom the OpenID Connect provider vouches for."""

import re
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from workbench.engine.errors import UserError
from workbench.projects import access, accounts, audit
from workbench.projects.codes import first_free
from workbench.projects.models import User
from workbench.signin import invitations
from workbench.signin.models import Identity


@dataclass(frozen=True)
class Claims:
    issuer: str
    subject: str
    email: str
    """Empty unless the provider has verified it."""
    first_name: str
    last_name: str


@transaction.atomic
def account_for(claims: Claims) -> User:
    known = _identity(claims)
    user = known.user if known else _by_email(claims)
    if not user.is_active:
        raise UserError(_("Your account is deactivated. Ask a site administrator."))
    if not known:
        connect(user, claims)
    return user


@transaction.atomic
def connect(user: User, claims: Claims) -> None:
    if (known := _identity(claims)) and known.user != user:
        raise UserError(_("That sign-in already belongs to another account."))
    if not known:
        if user.identities.filter(issuer=claims.issuer).exists():
            raise UserError(_("Your account is connected to another sign-in. Ask a site administrator."))
        user.identities.create(issuer=claims.issuer, subject=claims.subject)
        audit.record(user, None, f"Connected their account to {claims.issuer}")


@transaction.atomic
def disconnect(actor: User, user: User) -> None:
    access.require_administrator(actor)
    if user.identities.all().delete()[0]:
        audit.record(actor, None, f"Disconnected {user.username} from single sign-on")


def _identity(claims: Claims) -> Identity | None:
    return Identity.objects.filter(issuer=claims.issuer, subject=claims.subject).first()


def _by_email(claims: Claims) -> User:
    if not claims.email:
        raise UserError(
            _(
                "The provider has not verified your email address, so your account cannot be found by it. "
                "Sign in with your password, and connect the two under Change password."
            )
        )
    if not (found := accounts.with_email(claims.email)):
        return _new(claims)
    # Whoever can set an address at the provider must not become an administrator here.
    if len(found) > 1 or found[0].is_superuser:
        raise UserError(_("Sign in with your password first, and connect the two under Change password."))
    return found[0]


def _new(claims: Claims) -> User:
    wanted = re.sub(r"[^\w.-]", "", claims.email.partition("@")[0].lower())[:100] or "user"
    taken = {name.lower() for name in User.objects.values_list("username", flat=True)}
    user = User(username=first_free(wanted, taken), email=claims.email)
    user.first_name, user.last_name = claims.first_name[:150], claims.last_name[:150]
    user.set_unusable_password()
    if invitation := invitations.in_force().filter(email__iexact=claims.email).first():
        return invitations.accept(invitation, user)
    if not settings.OIDC_CREATE_USER:
        said = _("There is no account for %(email)s. Ask a site administrator to invite you.")
        raise UserError(said % {"email": claims.email})
    return accounts.create(user, f"Got an account by signing in at {claims.issuer}")
