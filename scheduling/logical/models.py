from django.db import models

from scheduling.models import Job
from workbench.catalog.models import Dataset
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project


class Named(models.Model):
    """Definitions use the code, so that the name can change."""

    code = models.CharField(max_length=NAME_LENGTH)
    name = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        abstract = True
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Section(Named):
    """A development twin has those of its production project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sections")

    class Meta(Named.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_section_per_code")]


class SubjectArea(Named):
    section = models.ForeignKey(Section, models.CASCADE, related_name="areas")

    class Meta(Named.Meta):
        constraints = [models.UniqueConstraint(fields=["section", "code"], name="one_subject_area_per_code")]


class Placement(models.Model):
    """Where a published logical table is filed, and its key. Publishing keeps it."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="placement")
    area = models.ForeignKey(SubjectArea, models.RESTRICT, related_name="placements")
    key = models.JSONField()

    def __str__(self) -> str:
        return f"{self.dataset} in {self.area}"


class Wait(models.Model):
    """A published job's Logical Table Node. By it the job's dependencies follow a change of writers."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="waits")
    table = models.ForeignKey(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"{self.job} waits for {self.table}"
