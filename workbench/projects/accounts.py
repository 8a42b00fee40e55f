"""The site administrator, and the one-time link that gives them a password."""

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode

from workbench.projects import access
from workbench.projects.codes import first_free
from workbench.projects.models import User


@transaction.atomic
def site_administrator() -> User:
    """The first one. A new one has no password, so nobody can sign in as them yet."""
    if administrator := access.people().filter(is_superuser=True).order_by("pk").first():
        return administrator
    return User.objects.create_superuser(first_free("admin", User.objects.values_list("username", flat=True)))


def welcome_path() -> str | None:
    """None once an administrator has a password. Setting it voids the link."""
    administrator = site_administrator()
    if any(user.has_usable_password() for user in access.people().filter(is_superuser=True)):
        return None
    uid = urlsafe_base64_encode(force_bytes(administrator.pk))
    return reverse("welcome", args=[uid, default_token_generator.make_token(administrator)])
