from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from scheduling.models import Job
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project, User


class Key(models.Model):
    """It acts as its maker, so it never gives more than they may have at that moment."""

    class Ability(models.TextChoices):
        TAGS = "tags", _("Read an entity's tags")
        MEMBERSHIP = "membership", _("Ask whether an entity is in an audience")
        MEMBERS = "members", _("List an audience's members and its changes")
        RUNS = "runs", _("Start runs and read their state")

    project = models.ForeignKey(Project, models.CASCADE, related_name="api_keys")
    maker = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=NAME_LENGTH)
    digest = models.CharField(max_length=64, unique=True, help_text="Of the secret, which is kept nowhere.")
    prefix = models.CharField(max_length=12, help_text="Enough of the secret to tell keys apart.")
    abilities = models.JSONField()
    jobs = models.ManyToManyField(Job, related_name="+")
    is_limited = models.BooleanField(help_text="It reaches only `jobs`, even once they are all deleted.")
    per_minute = models.PositiveIntegerField()
    minute = models.BigIntegerField(default=0, help_text="That of its last request, counted from 1970.")
    requests = models.PositiveIntegerField(default=0, help_text="In that minute.")
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @property
    def state(self) -> str:
        return "revoked" if self.revoked_at else "expired" if self.expires_at <= timezone.now() else "active"

    def reach(self) -> models.QuerySet[Job]:
        return self.jobs.all() if self.is_limited else Job.objects.filter(project=self.project_id)
