import uuid

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from scheduling.fields import OrderedJSONField
from scheduling.models.jobs import Job
from workbench.projects.models import User


class Errand(models.Model):
    """A question about a job that a worker answers for one person. It writes no dataset."""

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        WORKING = "working", _("Working")
        DONE = "done", _("Done")

    task: str
    is_passing = True

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    question = OrderedJSONField()
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    read = models.JSONField(default=list, help_text="The ids of the datasets whose rows the answer shows.")
    answer = models.JSONField(default=dict)

    class Meta:
        abstract = True


class Trial(Errand):
    task = "scheduling.tasks.try_workflow"

    def __str__(self) -> str:
        return f"A trial run of {self.job}"

    def get_absolute_url(self) -> str:
        return reverse("workflow_trial", args=[self.job.project.code, self.job.code, self.pk])
