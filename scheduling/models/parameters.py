from django.db import models

from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Grantable, User


class GlobalParameter(Grantable):
    """A value that every job on the site can use as `${name}`."""

    actions = ("read",)
    open_to_all = models.Q(restricted=False)

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    value = models.TextField(blank=True)
    description = models.TextField(blank=True)
    restricted = models.BooleanField(default=False, help_text="Only those who are granted it may use it.")
    needs_review = models.BooleanField(default=False, help_text="A job that uses it needs a code review.")
    reviewers = models.ManyToManyField(User, related_name="+", help_text="With none, site administrators.")

    class Meta:
        ordering = ["name"]
        default_permissions = ("read",)

    def __str__(self) -> str:
        return self.name
