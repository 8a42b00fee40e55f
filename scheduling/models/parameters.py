from django.db import models

from workbench.engine.names import NAME_LENGTH


class GlobalParameter(models.Model):
    """A value that every job on the site can use as `${name}`."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    value = models.TextField(blank=True)
    description = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
