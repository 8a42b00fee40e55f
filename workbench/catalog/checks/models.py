from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from workbench.catalog.checks.definitions import RuleDefinition
from workbench.catalog.models import Dataset, Structured, Version
from workbench.projects.models import User


class Rule(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="rules")
    data = models.JSONField(help_text="A `RuleDefinition`.")
    types = models.JSONField(
        default=dict, help_text="The type that each of its fields had when it was saved."
    )
    told = models.BooleanField(default=False, help_text="The owner has heard of it since it last held.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.definition.words

    @cached_property
    def definition(self) -> RuleDefinition:
        return RuleDefinition.parse(self.data)


class Outcome(models.TextChoices):
    PASSED = "passed", _("Passed")
    SKIPPED = "skipped", _("No history yet")
    WARNED = "warned", _("Warned")
    BLOCKED = "blocked", _("Blocked")
    FAILED = "failed", _("Failed")
    """Of rows that were already stored, so that nothing was blocked."""


class Examination(Structured):
    """One test of all a dataset's rules: on a write's rows, or on request."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="examinations")
    is_write = models.BooleanField()
    outcome = models.CharField(max_length=16, choices=Outcome)
    cause = models.TextField()
    business_date = models.DateField(null=True)
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="examinations")
    run = models.BigIntegerField(null=True, db_index=True, help_text="The id of the run that wrote.")
    sources = models.JSONField(default=list, help_text="The ids of the datasets that a blocked write read.")
    refusal = models.TextField(blank=True, help_text="What the writer was told.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.cause

    def get_absolute_url(self) -> str:
        return f"{self.dataset.url('dataset_checks')}?attempt={self.pk}"


class Result(models.Model):
    examination = models.ForeignKey(Examination, models.CASCADE, related_name="results")
    rule = models.ForeignKey(Rule, models.SET_NULL, null=True, related_name="results")
    words = models.TextField(help_text="The rule as it was then.")
    outcome = models.CharField(max_length=16, choices=Outcome)
    detail = models.TextField(blank=True, help_text="It has counts, and never a value.")
    failing = models.BigIntegerField(default=0, help_text="The number of rows that fail.")
    rows = models.JSONField(
        null=True, help_text="The first failing rows, spelled by `value_text`. They are kept nowhere else."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"“{self.words}”: {self.detail}"

    def get_absolute_url(self) -> str:
        return f"{self.examination.get_absolute_url()}&result={self.pk}"

    @property
    def holds(self) -> bool:
        return self.outcome in (Outcome.PASSED, Outcome.SKIPPED)
