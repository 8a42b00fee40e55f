from datetime import date

from django.db import models
from django.db.models import Exists, OuterRef, Q

from scheduling.models import Backfill, Run
from workbench.catalog.models import Dataset, StoredFile, Version
from workbench.projects.models import User


class Watch(models.Model):
    """How far the commit log has been followed. There is one row, which is also a worker's claim."""

    seen_version = models.BigIntegerField(default=0)
    gaps = models.JSONField(
        default=list, help_text="Ids below that, which a slow transaction may yet commit."
    )
    turn = models.BigIntegerField(default=0, help_text="Only the worker that was given this may go on.")
    heartbeat_at = models.DateTimeField(null=True, help_text="Set while a worker is sent for, or at work.")

    def __str__(self) -> str:
        return f"Commits up to {self.seen_version}"


class Recheck(models.Model):
    """A version that is to be treated as if it had just been committed."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    due_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"A recheck of {self.version}"


class Fingerprint(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="+")
    recipe = models.CharField(max_length=64, help_text="A digest of the fields, date field and format.")
    days = models.JSONField(help_text="For each day, its number of rows and the sum of their hashes.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "recipe"], name="one_fingerprint_per_recipe")]

    def __str__(self) -> str:
        return f"A fingerprint of {self.file}"


def results_in_force() -> models.QuerySet[Version]:
    """The current versions, and the incremental writes before them whose rows nothing has since redone."""
    later = Version.objects.filter(dataset=OuterRef("dataset"), number__gt=OuterRef("number"))
    replaced = Q(Exists(later.filter(business_date=OuterRef("business_date"))))
    replaced |= Q(business_date=None) & Q(Exists(later))
    rerun = Q(write__writer=OuterRef("write__writer"), write__business_date=OuterRef("write__business_date"))
    redone = later.filter(Q(write=None) | Q(write__mode="full") | rerun, undone=False, original=None)
    adds = Q(write__mode="incremental")
    return Version.objects.filter(
        (~adds & ~replaced) | (adds & Q(~Exists(redone), undone=False, original=None))
    )


class MarkQuerySet(models.QuerySet["Mark"]):
    def standing(self) -> "MarkQuerySet":
        """A new result ends the mark in the transaction that commits it."""
        return self.filter(Exists(results_in_force().filter(pk=OuterRef("version"))), dismissed_by=None)

    def bereft(self) -> "MarkQuerySet":
        """Those whose source has lost a whole day, which the result may be the last to hold."""
        return self.filter(Exists(Cause.objects.filter(mark=OuterRef("pk")).exclude(removed=[])))


class Mark(models.Model):
    """Says that a result is stale."""

    version = models.OneToOneField(Version, models.CASCADE, related_name="stale_mark")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="It computed the rows.")
    marked_at = models.DateTimeField()
    repairable = models.BooleanField(
        default=False, help_text="An automatic repair would mend it, and none was tried for this change."
    )
    repair = models.ForeignKey(Backfill, models.SET_NULL, null=True, related_name="+")
    dismissed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = MarkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.version} is stale"


class Cause(models.Model):
    """What is the matter with one input of a stale result."""

    class Kind(models.TextChoices):
        DAYS = "days"
        REWRITTEN = "rewritten"
        STALE = "stale"

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="causes")
    kind = models.CharField(max_length=16, choices=Kind)
    source = models.ForeignKey(Dataset, models.CASCADE, related_name="+")
    version = models.ForeignKey(
        Version, models.CASCADE, related_name="+", help_text="It made the change, or is itself stale."
    )
    changes = models.JSONField(default=dict, help_text="For each day that differs, a digest of how.")
    removed = models.JSONField(default=list, help_text="Those of the days that have no rows any more.")

    def __str__(self) -> str:
        return f"{self.source}: {self.kind}"

    @property
    def changed_days(self) -> list[date]:
        return [date.fromisoformat(day) for day in sorted(self.changes.keys() - {*self.removed, ""})]

    @property
    def removed_days(self) -> list[date]:
        return [date.fromisoformat(day) for day in self.removed]
