from django.contrib.auth.models import Group
from django.db import models
from django.utils.translation import gettext_lazy as _

from workbench.projects.models import Project, Role, User


class Invitation(models.Model):
    """It is deleted when it is accepted."""

    email = models.EmailField(_("email"))
    digest = models.CharField(max_length=64, unique=True, help_text="Of the token, which is kept nowhere.")
    project = models.ForeignKey(
        Project, models.SET_NULL, null=True, related_name="+", verbose_name=_("project")
    )
    role = models.CharField(max_length=16, choices=Role, blank=True)
    groups = models.ManyToManyField(Group, related_name="+")
    inviter = models.ForeignKey(User, models.CASCADE, related_name="+", verbose_name=_("invited by"))
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.email


class Identity(models.Model):
    """Who a person is at an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_per_issuer"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class ResetMail(models.Model):
    """The last that a person was sent, so that nobody can flood their mailbox."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"The last password link for {self.user}"
