from django.db import models

from scheduling.models import Job
from workbench.catalog.models import Dataset


class Derivation(models.Model):
    """What a job's published revision takes from one dataset into another."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="derivations")
    source = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    target = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    columns = models.JSONField(help_text="Its records, as [source column, target column] pairs.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "source", "target"], name="one_derivation")]

    def __str__(self) -> str:
        return f"{self.job} makes {self.target} from {self.source}"
