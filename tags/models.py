from django.db import models

from scheduling.models import Job, KindManager
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project


class EntityType(models.Model):
    """What an ID stands for, such as a customer."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="entity_types")
    code = models.CharField(max_length=NAME_LENGTH)

    class Meta:
        ordering = ["code"]
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_entity_type_per_code")]

    def __str__(self) -> str:
        return self.code


class OfflineDataset(Job):
    objects = KindManager("dataset")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()


class Tag(Job):
    objects = KindManager("tag")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
