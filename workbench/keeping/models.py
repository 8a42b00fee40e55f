import uuid

from django.db import models


class Installation(models.Model):
    """What the database says of itself. There is one row."""

    key = models.UUIDField(
        default=uuid.uuid4, help_text="The home has it too, so that they are known as a pair."
    )
    format = models.PositiveIntegerField()

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_installation")]

    def __str__(self) -> str:
        return f"Format {self.format}"
