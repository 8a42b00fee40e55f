from django.db import models
from django.urls import reverse

from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project


class ComputeSource(models.Model):
    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    address = models.CharField(max_length=270)
    uses_tls = models.BooleanField(default=False)
    sealed_token = models.TextField(editable=False, help_text="Empty if there is none.")
    data_path = models.CharField(max_length=1000, blank=True, help_text="Empty if it is the worker's own.")

    class Meta:
        ordering = ["name", "code"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("compute_source", args=[self.code])

    @property
    def project_names(self) -> str:
        return ", ".join(binding.project.name for binding in self.bindings.all()) or "—"


class Binding(models.Model):
    """A development twin runs where its production project does."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    source = models.ForeignKey(ComputeSource, models.PROTECT, related_name="bindings")

    class Meta:
        ordering = ["project__name"]

    def __str__(self) -> str:
        return f"{self.project} on {self.source}"
