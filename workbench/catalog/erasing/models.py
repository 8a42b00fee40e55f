from django.db import models
from django.urls import reverse

from workbench.catalog.models import Dataset
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project, User


class IdField(models.Model):
    """A field that someone has marked as an entity's ID. It goes by name, and outlasts publishing."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="id_fields")
    name = models.TextField()
    entity_type = models.CharField(max_length=NAME_LENGTH)
    marked_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_mark_per_field")]

    def __str__(self) -> str:
        return f"{self.name} of {self.dataset} is the ID of a {self.entity_type}"


class Erasure(models.Model):
    """One entity, which a project and its twin must never hold again. A worker removes what they do hold."""

    class State(models.TextChoices):
        QUEUED = "queued"
        WORKING = "working"
        DONE = "done"
        FAILED = "failed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="erasures")
    entity_type = models.CharField(max_length=NAME_LENGTH)
    digest = models.CharField(max_length=32, blank=True, help_text="Of the ID. Empty once it is lifted.")
    seal = models.CharField(max_length=32, help_text="The digest of nothing, which shows a changed key.")
    is_repeat = models.BooleanField(default=False, help_text="It has no ID, and erases all earlier ones.")
    reference = models.CharField(max_length=128, blank=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    turn = models.PositiveIntegerField(default=0, help_text="Only the worker that has this may go on.")
    heartbeat_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    changed = models.JSONField(default=dict, help_text="By dataset: its name, and the rows and versions.")
    traces = models.JSONField(default=dict, help_text="How many of each other kind of thing went.")
    unreached = models.JSONField(default=list, help_text="A `reach.Gap` for each.")
    leftovers = models.JSONField(default=list, help_text="Replaced files that work under way may still read.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Erasure {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("erasure", args=[self.pk])

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.WORKING)
