from django.db import models

from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import User


class GlobalParameter(models.Model):
    """A value that every job on the site can use as `${name}`."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    value = models.TextField(blank=True)
    description = models.TextField(blank=True)
    restricted = models.BooleanField(default=False, help_text="Only those who are granted it may use it.")
    needs_review = models.BooleanField(default=False, help_text="A job that uses it needs a code review.")
    reviewers = models.ManyToManyField(User, related_name="+", help_text="With none, site administrators.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
