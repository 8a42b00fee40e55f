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


class Retention(models.Model):
    """How long things are kept, and what went last. There is one row. No number of days means for ever."""

    version_days = models.PositiveIntegerField(null=True, default=30)
    versions_kept = models.PositiveIntegerField(default=5)
    source_days = models.PositiveIntegerField(null=True)
    bin_days = models.PositiveIntegerField(null=True, default=30)
    log_days = models.PositiveIntegerField(null=True, default=400)
    message_days = models.PositiveIntegerField(null=True, default=180)
    audit_days = models.PositiveIntegerField(null=True)
    sent_at = models.DateTimeField(null=True, help_text="When a worker was last woken for it.")
    pruned_at = models.DateTimeField(null=True)
    removed = models.JSONField(default=dict)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_retention_policy")]

    def __str__(self) -> str:
        return "Retention"

    @classmethod
    def current(cls) -> "Retention":
        return cls.objects.get_or_create(id=1)[0]
