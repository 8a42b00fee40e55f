from django.db import models

from scheduling.models import Job, KindManager
from tags.entities.definition import job_code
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

    @property
    def job(self) -> "EntityJob | None":
        """What holds its population and suppression rule, once someone has given it any."""
        return EntityJob.objects.filter(project=self.project_id, code=job_code(self.code)).first()


class EntityJob(Job):
    objects = KindManager("entity")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()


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


class Audience(Job):
    objects = KindManager("audience")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()


class Traits(models.Model):
    """What follows from a published tag or audience and from all that it reads. Publishing keeps it."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="traits")
    entity_type = models.ForeignKey(EntityType, models.CASCADE, null=True, related_name="traits")
    method = models.CharField(max_length=16, blank=True, help_text="Empty for an audience.")
    category = models.CharField(max_length=NAME_LENGTH, blank=True)
    retired = models.BooleanField(default=False)
    counts = models.BooleanField(default=False, help_text="A count or a sum, which is 0 over no rows.")
    several = models.BooleanField(default=False, help_text="An entity may have several rows.")

    def __str__(self) -> str:
        return f"The traits of {self.job}"
