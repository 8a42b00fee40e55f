from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import registry
from scheduling.fields import OrderedJSONField
from scheduling.models import Job
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project, User

COMMENT_LENGTH = 128


class Proposal(models.Model):
    """A change on its way through the gate. Its definition never changes, so what is checked is submitted."""

    class Way(models.TextChoices):
        DRAFT = "draft"
        AMEND = "amend"
        ROLL_BACK = "roll_back"
        FILE = "file"

    class State(models.TextChoices):
        CHECKING = "checking", _("Checking")
        IN_REVIEW = "in_review", _("In review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        VOID = "void", _("Void")
        SUBMITTED = "submitted", _("Submitted")

    LIVE = (State.IN_REVIEW, State.APPROVED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals")
    code = models.CharField(max_length=NAME_LENGTH, help_text="That of a job, which may be yet to be made.")
    way = models.CharField(max_length=16, choices=Way)
    data = OrderedJSONField()
    base = OrderedJSONField(null=True, help_text="What was in force when it was proposed.")
    digest = models.CharField(max_length=64, help_text="Of the definition and all that it pins.")
    stamp = models.PositiveIntegerField(null=True)
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    editors = models.ManyToManyField(User, related_name="+", help_text="All who had a hand in the change.")
    comment = models.CharField(max_length=COMMENT_LENGTH, blank=True)
    state = models.CharField(max_length=16, choices=State, default=State.CHECKING)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "code"], name="proposals_by_job")]

    def __str__(self) -> str:
        return f"{self.project.code}.{self.code}"

    def get_absolute_url(self) -> str:
        return reverse("review", args=[self.project.code, self.pk])

    @property
    def effect_view(self) -> str:
        return self.kind.effect_view(self.definition, self.project)

    @property
    def log_url(self) -> str:
        return reverse("submission", args=[self.project.code, self.pk])

    @property
    def kind(self) -> Any:
        return registry.kind(self.data["kind"])

    @cached_property
    def definition(self) -> Any:
        return self.kind.definition.parse(self.data)

    @property
    def job(self) -> Job | None:
        return self.project.jobs.filter(code=self.code).first()


class Approval(models.Model):
    """One task of a code review."""

    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="approvals")
    parameter = models.CharField(
        max_length=NAME_LENGTH,
        blank=True,
        help_text="The global parameter that asks for it, else the project.",
    )
    approved = models.BooleanField(null=True)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    comment = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["parameter"]
        constraints = [models.UniqueConstraint(fields=["proposal", "parameter"], name="one_task_per_cause")]

    def __str__(self) -> str:
        return (
            gettext("The global parameter ${{{parameter}}}").format(parameter=self.parameter)
            if self.parameter
            else gettext("The project")
        )


class Edit(models.Model):
    """Someone who has saved a job's draft since that was begun."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="edits")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "user"], name="one_edit_per_person")]

    def __str__(self) -> str:
        return f"{self.user} edited {self.job}"
