import uuid

from django.db import models
from django.urls import reverse

from scheduling.fields import OrderedJSONField
from scheduling.models import Job, KindManager
from workbench.projects.models import User


class Canvas(Job):
    objects = KindManager("etl")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name = "Smart ETL"


class LongPreview(models.Model):
    """A preview that passed its limit, and that a worker finishes for one person."""

    class State(models.TextChoices):
        QUEUED = "queued"
        WORKING = "working"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    question = OrderedJSONField()
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    read = models.JSONField(default=list, help_text="The ids of the datasets whose rows the answer shows.")
    answer = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"A preview of {self.job}"

    def get_absolute_url(self) -> str:
        return reverse("canvas_long_preview", args=[self.job.project.code, self.job.code, self.pk])
