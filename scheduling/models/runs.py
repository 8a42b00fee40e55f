from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from scheduling.models.jobs import Job, Revision
from scheduling.schedules import RunType
from workbench.catalog.models import Dataset, Version
from workbench.engine.engines import Engine
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import User


class Backfill(models.Model):
    """Runs that were asked for together, and that wait only for each other."""

    class Purpose(models.TextChoices):
        BACKFILL = "backfill", _("Backfill")
        RERUN = "rerun", _("Rerun")
        REPAIR = "repair", _("Repair")

    job = models.ForeignKey(Job, models.CASCADE, related_name="backfills")
    purpose = models.CharField(max_length=16, choices=Purpose)
    first = models.DateField()
    last = models.DateField()
    dates_at_once = models.PositiveSmallIntegerField()
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        dates = f"for {self.first}" if self.first == self.last else f"from {self.first} to {self.last}"
        return f"the {self.purpose} of {self.job} {dates}"

    def get_absolute_url(self) -> str:
        return reverse("backfill", args=[self.job.project.code, self.pk])

    @property
    def steps(self) -> models.QuerySet["Run"]:
        """Its runs, less those of their nodes."""
        return self.runs.filter(parent=None)


class Run(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        PAUSED = "paused", _("Paused")
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")
        SKIPPED = "skipped", _("Skipped")
        SUPERSEDED = "superseded", _("Superseded")

    class Trigger(models.TextChoices):
        SCHEDULE = "schedule", pgettext_lazy("trigger", "Schedule")
        DATA = "data", _("New data")
        MANUAL = "manual", _("Manual")
        BACKFILL = "backfill", _("Backfill")
        WORKFLOW = "workflow", _("Workflow")

    PROHIBITED = "prohibited"
    """The type of a node's run that was skipped for its running flag."""
    MARKED = "marked it as a success. It wrote nothing."
    """How the note of such a run ends."""
    ACTIVE = (State.QUEUED, State.RUNNING)
    OPEN = (State.WAITING, State.PAUSED, *ACTIVE)
    UNSUCCESSFUL = (State.FAILED, State.CANCELLED, State.SKIPPED)
    AUTOMATIC = (Trigger.SCHEDULE, Trigger.DATA)

    job = models.ForeignKey(Job, models.CASCADE, related_name="runs")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="runs")
    business_date = models.DateField()
    planned_at = models.DateTimeField(
        null=True, help_text="The planned time that it covers, if the job has any."
    )
    trigger = models.CharField(max_length=16, choices=Trigger, default=Trigger.MANUAL)
    type = models.CharField(max_length=16, default=RunType.NORMAL.value)
    backfill = models.ForeignKey(Backfill, models.SET_NULL, null=True, related_name="runs")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    node = models.CharField(max_length=NAME_LENGTH, blank=True, help_text="Its id in the parent's workflow.")
    set_aside = models.BooleanField(default=False, help_text="Its workflow was resumed, and runs it anew.")
    delegated = models.BooleanField(default=False, help_text="Its nodes do the work, so it holds no worker.")
    limit = models.PositiveIntegerField(null=True, help_text="Its node's timeout, in seconds.")
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    parameters = models.JSONField(default=dict)
    passed = models.JSONField(default=dict, help_text="The cross-node parameters that it gave a value.")
    received = models.JSONField(default=dict, help_text="Each one's value, and the run that passed it.")
    asked_engine = models.CharField(max_length=16, blank=True, help_text="If empty, Tagloom chooses.")
    engine = models.CharField(max_length=16, default=Engine.PANDAS.value)
    engine_reason = models.CharField(max_length=16, blank=True)
    insist = models.BooleanField(default=False, help_text="It may write over the rows of a later date.")
    foreground = models.BooleanField(default=False, help_text="A command executes it, and no worker is sent.")

    state = models.CharField(max_length=16, choices=State, default=State.WAITING)
    note = models.TextField(
        blank=True, help_text="Why it is paused, was skipped or did no work. It quotes no data."
    )
    paused_with_job = models.BooleanField(
        default=False, help_text="If it is paused, it resumes with its job."
    )
    look_at = models.DateTimeField(null=True, help_text="When to ask again whether it may be queued.")
    not_before = models.DateTimeField(null=True, help_text="The end of a retry's wait.")
    hold = models.TextField(blank=True, help_text="What its source lacks.")
    held_version = models.BigIntegerField(default=0, help_text="A commit after this may end the hold.")
    waived = models.BooleanField(default=False, help_text="Someone let it go on without that data.")
    sent_at = models.DateTimeField(null=True, help_text="When it was given a place, and a worker was woken.")

    attempt = models.PositiveIntegerField(
        default=0, help_text="Only the attempt with this number may finish it."
    )
    failures = models.PositiveSmallIntegerField(default=0)
    deaths = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(
        default=timezone.now, help_text="When it was last sent or heard from."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    timed_out = models.BooleanField(default=False)
    steps = models.JSONField(default=dict, help_text="Each node's rows and seconds, or its error.")
    usage = models.JSONField(default=dict, help_text="Its memory allowance, and what each step cost.")
    undone = models.BooleanField(default=False, help_text="A restore has dropped what it wrote.")
    follows_date = models.BooleanField(default=False, help_text="Another date would have given other rows.")
    gave_way_to = models.DateField(null=True, help_text="If superseded, the date of the rows that stayed.")
    written = models.ManyToManyField(Version, related_name="runs")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["job", "planned_at"], condition=Q(trigger="schedule"), name="one_run_per_planned_time"
            ),
            models.UniqueConstraint(
                fields=["parent", "node"], condition=Q(set_aside=False), name="one_run_per_node"
            ),
        ]
        indexes = [
            models.Index(fields=["state", "look_at"]),
            models.Index(fields=["state", "finished_at"]),
            models.Index(fields=["job", "business_date"]),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.job} for {self.business_date}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.job.project.code, self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def is_done(self) -> bool:
        """Whether its dependents may start. Newer rows of its own date serve them as well as its own."""
        return self.state == self.State.SUCCEEDED or self.gave_way_to == self.business_date

    @property
    def moment(self) -> datetime:
        return self.planned_at or self.created_at or timezone.now()

    @property
    def root(self) -> "Run":
        return self.parent or self

    @cached_property
    def definition(self) -> Any:
        """What it carries out, which is of its root's kind: for a node, its workflow with that node alone."""
        definition = self.root.revision.definition
        return definition.only(self.node) if self.parent else definition

    @property
    def stated_timeout(self) -> int | None:
        """Read without parsing, so that a run can be given up whatever its definition."""
        return self.limit or self.revision.data.get("running", {}).get("timeout")

    @property
    def timeout(self) -> int:
        return min([settings.RUN_SECONDS, *filter(None, [self.stated_timeout, self.root.stated_timeout])])

    @property
    def duration(self) -> timedelta | None:
        if self.started_at and (self.finished_at or self.state == self.State.RUNNING):
            return (self.finished_at or timezone.now()) - self.started_at
        return None


class RunInput(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="inputs")
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return str(self.version or gettext("A dataset that has since been deleted"))


class LogSource(models.Model):
    """A dataset that the log of any of a run's attempts may quote."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="log_sources")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    limits = models.JSONField(default=dict, help_text="The part of it that the attempt could read.")

    def __str__(self) -> str:
        return f"A source of the log of {self.run}"


class LogLine(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="log")
    at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text
