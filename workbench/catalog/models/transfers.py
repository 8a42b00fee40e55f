"""Files on their way in and out."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from workbench.catalog.models.datasets import (
    Dataset,
    Version,
)
from workbench.projects.models import Project, User


class Upload(models.Model):
    """A file on its way from the browser into a table. A worker inspects it, and later loads it."""

    is_passing = True

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        WORKING = "working", _("Working")
        READY = "ready", _("Ready")
        LOADED = "loaded", _("Loaded")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    filename = models.TextField()
    more = models.JSONField(default=list, help_text="The names of the files that came with the first.")
    size = models.BigIntegerField()
    order = models.JSONField(default=dict, help_text="How to read it, and where to put it: a `LoadOrder`.")
    loading = models.BooleanField(default=False, help_text="The work in hand is the load, not an inspection.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    turn = models.PositiveIntegerField(
        default=0, help_text="Counts requests, so that a worker can be overtaken."
    )
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    progress = models.FloatField(default=0)
    inspection = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    question = models.JSONField(
        default=dict, help_text="The option that settles an ambiguity, and its choices."
    )
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.filename + (f" and {len(self.more):,} more" if self.more else "")

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.project.code, self.pk])

    @property
    def path(self) -> Path:
        return settings.UPLOAD_ROOT / self.pk.hex

    @property
    def paths(self) -> list[Path]:
        return [self.path, *(self.path.with_suffix(f".{at}") for at in range(len(self.more)))]

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.WORKING)


class Export(models.Model):
    """A file that is too large to write while its user waits. A worker writes it, for that user alone."""

    is_passing = True

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        WORKING = "working", _("Working")
        READY = "ready", _("Ready")
        FAILED = "failed", _("Failed")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    format = models.CharField(max_length=16)
    names = models.BooleanField(help_text="Codes are written as their lookup names.")
    shape = models.JSONField(default=dict, help_text="A function that adds to the rows, and its arguments.")
    limits = models.JSONField(help_text="The part of the dataset that the user could read.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"An export of {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("export", args=[self.dataset.project.code, self.pk])

    @property
    def path(self) -> Path:
        return settings.UPLOAD_ROOT / f"{self.pk.hex}.export"

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.WORKING)
