from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from scheduling.models import Job, KindManager, Run
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project


class Connection(models.Model):
    class Engine(models.TextChoices):
        POSTGRESQL = "postgresql", "PostgreSQL"
        MYSQL = "mysql", _("MySQL or MariaDB")

    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    engine = models.CharField(max_length=16, choices=Engine)
    host = models.CharField(max_length=255)
    port = models.PositiveIntegerField()
    database = models.CharField(max_length=128)
    username = models.CharField(max_length=128)
    sealed_password = models.TextField(editable=False)
    verifies_tls = models.BooleanField(default=False)
    zone = models.CharField(
        "time zone", max_length=64, help_text="That of the times that it holds with none."
    )
    writable = models.BooleanField(default=False)
    moved_at = models.DateTimeField(
        default=timezone.now, help_text="What was read before this came from another place or zone."
    )

    class Meta:
        ordering = ["name", "code"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("connection", args=[self.code])


class TableGrant(models.Model):
    class Right(models.TextChoices):
        READ = "read", pgettext_lazy("permission", "Read")
        WRITE = "write", pgettext_lazy("right", "Deliver to")
        CREATE = "create", _("Create tables in")

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="grants")
    project = models.ForeignKey(Project, models.CASCADE, related_name="table_grants")
    right = models.CharField(max_length=8, choices=Right)
    schema = models.CharField(max_length=128)
    table = models.CharField(max_length=128, blank=True, help_text="Empty for the right to create tables.")

    class Meta:
        ordering = ["connection__name", "schema", "table", "right"]
        constraints = [
            models.UniqueConstraint(
                fields=["connection", "project", "right", "schema", "table"], name="one_table_grant"
            )
        ]

    def __str__(self) -> str:
        return f"{self.schema}.{self.table}" if self.table else self.schema


class Shipment(models.Model):
    """A delivery's write to a table. It is saved before the commit there, which a crash cannot then hide."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="shipments")
    schema = models.CharField(max_length=128)
    table = models.CharField(max_length=128)
    business_date = models.DateField(null=True, help_text="Unset if every date would give the same rows.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    version = models.BigIntegerField(null=True, help_text="The id of what it read. A newer one's is greater.")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["connection", "schema", "table"], name="shipments_by_table")]

    def __str__(self) -> str:
        return f"A delivery to {self.schema}.{self.table}"


class SentLink(models.Model):
    """Keeps a retry from telling a person twice."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    username = models.CharField(max_length=150)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "username"], name="one_link_per_run")]

    def __str__(self) -> str:
        return f"The link for {self.username}"


class Sync(Job):
    objects = KindManager("sync")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()


class Delivery(Job):
    objects = KindManager("delivery")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()
        verbose_name_plural = "deliveries"
