from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from scheduling import registry
from scheduling.definitions import JobDefinition
from scheduling.fields import OrderedJSONField
from scheduling.timetable import Planned, planned_after
from workbench.catalog.models import Dataset, Version
from workbench.engine.engines import Engine
from workbench.projects.models import Asset, Project, User

if TYPE_CHECKING:
    from scheduling.kinds import JobKind


class Job(Asset):
    """A job's identity. Its name, description and owner are those of the published revision, if any."""

    actions = ("view", "write", "own")

    kind_name = models.CharField("kind", max_length=32)
    published = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="+")
    stamp = models.PositiveIntegerField(default=0, help_text="Counts saves, so that none overwrites another.")
    scheduled_until = models.DateTimeField(
        null=True, help_text="Runs exist for its planned times up to this."
    )

    class Meta(Asset.Meta):
        default_permissions = ("view", "write", "own")

    def get_absolute_url(self) -> str:
        return self.url(self.kind.page_view)

    @property
    def kind(self) -> "JobKind[Any]":
        return registry.kind(self.kind_name)

    @property
    def latest(self) -> "Draft | Revision":
        """What an editor opens."""
        latest = getattr(self, "draft", None) or self.published
        assert latest is not None
        return latest

    @property
    def shown(self) -> "Draft | Revision":
        """What its pages show."""
        return self.published or self.draft

    @property
    def runner(self) -> User:
        return self.kind.runs_as(self.project, self.owner)

    @property
    def next_planned(self) -> Planned | None:
        if self.scheduled_until is None:
            return None
        return next(planned_after(self.shown.definition.schedule, self.project.zone, self.scheduled_until))

    def inputs(self) -> models.QuerySet[Dataset]:
        return Dataset.objects.filter(links__job=self, links__writes=False).select_related("project")

    def outputs(self) -> models.QuerySet[Dataset]:
        return Dataset.objects.filter(links__job=self, links__writes=True).select_related("project")


class KindManager(models.Manager):
    """The manager of a kind's proxy model."""

    def __init__(self, kind_name: str) -> None:
        super().__init__()
        self.kind_name = kind_name

    def get_queryset(self) -> Any:
        return super().get_queryset().filter(kind_name=self.kind_name)


class SavedDefinition(models.Model):
    data = OrderedJSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True

    @cached_property
    def definition(self) -> Any:
        definition: type[JobDefinition] = registry.kind(self.data["kind"]).definition
        return definition.parse(self.data)


class Draft(SavedDefinition):
    job = models.OneToOneField(Job, models.CASCADE, related_name="draft")
    base = models.ForeignKey("Revision", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"The draft of {self.job}"


class Revision(SavedDefinition):
    """Never changes."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    comment = models.CharField(max_length=128, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number} of {self.job}"


class UnsavedForm(models.Model):
    """One person's half-filled editor, kept as they type. Unlike a draft, it need not be valid."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    path = models.CharField(max_length=300)
    values = models.TextField()
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "path"], name="one_unsaved_form_per_page")]

    def __str__(self) -> str:
        return self.path


class Link(models.Model):
    """A dataset that a job's published revision reads or writes."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="links")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="links")
    writes = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "dataset", "writes"], name="one_link_each_way")]

    def __str__(self) -> str:
        return f"{self.job} {'writes' if self.writes else 'reads'} {self.dataset}"


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"
        SUPERSEDED = "superseded"

    OPEN = (State.QUEUED, State.RUNNING)

    job = models.ForeignKey(Job, models.CASCADE, related_name="runs")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="runs")
    business_date = models.DateField()
    planned_at = models.DateTimeField(null=True, help_text="Set if the schedule started it.")
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    parameters = models.JSONField(default=dict)
    engine = models.CharField(max_length=16, default=Engine.PANDAS.value)
    insist = models.BooleanField(default=False, help_text="It may write over the rows of a later date.")
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(
        default=0, help_text="Only the attempt with this number may finish it."
    )
    heartbeat_at = models.DateTimeField(
        default=timezone.now, help_text="When it was last sent or heard from."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    steps = models.JSONField(default=dict, help_text="Each node's rows and seconds, or its error.")
    written = models.ManyToManyField(Version, related_name="runs")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["job", "planned_at"], condition=~Q(planned_at=None), name="one_run_per_planned_time"
            )
        ]
        indexes = [models.Index(fields=["state"]), models.Index(fields=["job", "business_date"])]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.job} for {self.business_date}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.job.project.code, self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def duration(self) -> timedelta | None:
        return (self.finished_at or timezone.now()) - self.started_at if self.started_at else None


class RunInput(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="inputs")
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.version or "A dataset that has since been deleted")


class LogLine(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
