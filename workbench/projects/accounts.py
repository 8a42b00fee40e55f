"""People's accounts, and the one-time link that gives the first administrator a password."""

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit
from workbench.projects.codes import first_free
from workbench.projects.models import User


@transaction.atomic
def site_administrator() -> User:
    """The first one. A new one has no password, so nobody can sign in as them yet."""
    if administrator := access.people().filter(is_superuser=True).order_by("pk").first():
        return administrator
    return User.objects.create_superuser(first_free("admin", User.objects.values_list("username", flat=True)))


def welcome_path() -> str | None:
    """None once an administrator has a way in. Setting a password voids the link."""
    administrator = site_administrator()
    administrators = access.people().filter(is_superuser=True)
    if any(user.has_usable_password() or user.last_login for user in administrators):
        return None
    uid = urlsafe_base64_encode(force_bytes(administrator.pk))
    return reverse("welcome", args=[uid, default_token_generator.make_token(administrator)])


def with_email(email: str) -> list[User]:
    """Deactivated ones too."""
    return list(User.objects.filter(email__iexact=email, is_service=False)) if email else []


def require_free_email(email: str, but_for: User | None = None) -> None:
    if other := next((user for user in with_email(email) if user != but_for), None):
        said = _("The account %(name)s has this address.") % {"name": other.username}
        raise Invalid([Finding(("email",), said)])


@transaction.atomic
def create(user: User, how: str) -> User:
    require_free_email(user.email)
    if User.objects.filter(username__iexact=user.username).exists():
        raise UserError(_("Someone has just taken this username. Choose another."))
    user.save()
    audit.record(user, None, how)
    return user


@transaction.atomic
def change(actor: User, user: User, **values: str | bool) -> None:
    """Sets any of the names, the email, `is_superuser` and `is_active`."""
    # Read anew, so that of two administrators who remove each other at once, one stays.
    access.require_administrator(User.objects.filter(pk=actor.pk, is_active=True).first() or User())
    user.refresh_from_db()
    changed = {key: value for key, value in values.items() if getattr(user, key) != value}
    if user == actor and changed.keys() & {"is_superuser", "is_active"}:
        raise UserError(_("You cannot take away your own access. Ask another site administrator."))
    if "email" in changed:
        require_free_email(str(changed["email"]), but_for=user)
    User.objects.filter(pk=user.pk).update(**changed)
    user.refresh_from_db()
    for key in changed:
        audit.record(actor, None, _in_words(user, key))


def _in_words(user: User, key: str) -> str:
    if key == "is_superuser":
        return f"Made {user.username} {'a' if user.is_superuser else 'no longer a'} site administrator"
    if key == "is_active":
        return f"{'Reactivated' if user.is_active else 'Deactivated'} {user.username}"
    return f"Changed the {key.replace('_', ' ')} of {user.username}"
