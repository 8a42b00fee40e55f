import secrets
import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scheduling.models import Job, Run
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project, User

ADDRESS_LENGTH = 2000


def new_salt() -> str:
    return secrets.token_hex(16)


class Webhook(models.Model):
    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    address = models.CharField(max_length=ADDRESS_LENGTH)
    salt = models.CharField(max_length=32, default=new_salt)
    projects = models.ManyToManyField(Project, related_name="webhooks")

    class Meta:
        ordering = ["name", "code"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.code])

    @property
    def secret(self) -> str:
        """Derived from the site's key, so that the database does not hold it."""
        return salted_hmac("webhook secret", self.salt, algorithm="sha256").hexdigest()


class Alert(models.Model):
    """One cause. Further runs that it strikes or holds up join it, and tell nobody a second time."""

    class Kind(models.TextChoices):
        FAILED = "failed", _("Failed")
        TIMED_OUT = "timed_out", _("Timed out")
        LATE = "late", _("Late")
        HELD = "held", _("Missing data")
        BLOCKING = "blocking", pgettext_lazy("alert", "Blocking")

    kind = models.CharField(max_length=16, choices=Kind)
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="The first that it struck.")
    held_up = models.ManyToManyField(Run, related_name="blocking_alerts")
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.run}: {self.kind}"


class Incident(models.Model):
    """Says that a run's trouble has been dealt with. It has no alert if the job asks for none."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="incidents")
    kind = models.CharField(max_length=16, choices=Alert.Kind)
    attempt = models.PositiveIntegerField(default=0, help_text="Of a failure: a resumed run can fail anew.")
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="incidents")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "kind", "attempt"], name="one_incident_of_a_kind")
        ]

    def __str__(self) -> str:
        return f"{self.run}: {self.kind}"


class Deadline(models.Model):
    """When to ask whether an open run is late."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    look_at = models.DateTimeField(db_index=True)
    extended = models.BooleanField(default=False, help_text="It got new time after being held up.")

    def __str__(self) -> str:
        return f"The deadline of {self.run}"


class Notice(models.Model):
    """An alert, in one person's list."""

    alert = models.ForeignKey(Alert, models.CASCADE, related_name="notices")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="Why it concerns them.")
    read = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alert", "user"], name="one_notice_per_person")]
        indexes = [models.Index(fields=["user", "read"])]

    def __str__(self) -> str:
        return f"{self.alert}, for {self.user}"


class Delivery(models.Model):
    """An email to `user`, or a call of `webhook`. Without an alert, it is a test."""

    class State(models.TextChoices):
        PENDING = "pending", _("Pending")
        SENDING = "sending", _("Sending")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Failed")

    key = models.UUIDField(default=uuid.uuid4, help_text="Lets the receiver recognise a repeat.")
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+", help_text="Whose job asked.")
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    webhook = models.ForeignKey(Webhook, models.CASCADE, null=True, related_name="deliveries")
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(help_text="Of its next attempt, or of its last.")
    woken_at = models.DateTimeField(null=True, help_text="When a worker was woken for it, or took it.")
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["alert", "user"], name="one_email_per_person"),
            models.UniqueConstraint(fields=["alert", "webhook"], name="one_call_per_webhook"),
            models.CheckConstraint(condition=Q(user=None) ^ Q(webhook=None), name="one_receiver"),
        ]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
