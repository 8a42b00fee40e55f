from datetime import date, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from django.contrib.auth.models import AbstractUser, Group
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from workbench.engine.names import NAME_LENGTH
from workbench.engine.types import Field


class User(AbstractUser):
    is_service = models.BooleanField(default=False, editable=False)

    def __str__(self) -> str:
        return self.get_full_name() or self.username

    @property
    def known_as(self) -> str:
        return str(self) if self.is_service else self.username


class LiveProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(binned=False)


class Project(models.Model):
    code = models.CharField(max_length=NAME_LENGTH, unique=True)
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True)
    timezone = models.CharField("time zone", max_length=64)
    timezone_fixed = models.BooleanField(default=False, help_text="Stored times were converted to the zone.")
    service_account = models.OneToOneField(User, models.PROTECT, related_name="served_project")
    production = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="development", help_text="Set on a development twin."
    )
    needs_review = models.BooleanField(default=False, help_text="Every submission needs a code review.")
    reviewers = models.ManyToManyField(User, related_name="+", help_text="With none, any developer reviews.")
    standards = models.JSONField(default=dict, help_text="The levels of coding standards that were changed.")
    authenticates_functions = models.BooleanField(
        default=True, help_text="Other projects need a grant to use its functions."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    binned = models.BooleanField(default=False, editable=False)

    objects = LiveProjects()

    class Meta:
        ordering = ["name", "code"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.code])

    @property
    def is_development(self) -> bool:
        return self.production_id is not None

    @property
    def is_released_to(self) -> bool:
        """Whether it is the production environment of a Dev-Prod project."""
        return hasattr(self, "development")

    @property
    def home(self) -> "Project":
        """The project that holds the settings: itself, unless it is a development twin."""
        return self.production or self

    @property
    def twin(self) -> "Project | None":
        """The other environment of a Dev-Prod project."""
        return self.production or getattr(self, "development", None)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def yesterday(self) -> date:
        return self.today() - timedelta(1)


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    DEVELOPER = "developer", _("Developer")
    VISITOR = "visitor", _("Visitor")

    def and_above(self) -> list["Role"]:
        roles = list(Role)
        return roles[: roles.index(self) + 1]


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    by_group = models.BooleanField(default=False, help_text="It follows the roles of the person's groups.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.project}"


class GroupRole(models.Model):
    """The role of a group's people in a project, unless they have one by name."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="roles")
    project = models.ForeignKey(Project, models.CASCADE, related_name="group_roles")
    role = models.CharField(max_length=16, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "project"], name="one_role_per_group")]

    def __str__(self) -> str:
        return f"{self.group}, {self.role} of {self.project}"


class TakenCode(models.Model):
    """Jobs and datasets share one namespace. A job and the dataset named after it hold a code together."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    code = models.CharField(max_length=NAME_LENGTH)
    holder = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_holder_per_code")]

    def __str__(self) -> str:
        return self.code


class Grantable(models.Model):
    """Something that can be granted. Unless it is an `Asset`, site administrators own it."""

    actions: ClassVar[tuple[str, ...]]
    open_to_all: ClassVar[models.Q] = models.Q(pk=None)
    """Which of those that are in no project need no grant."""

    class Meta:
        abstract = True

    @property
    def granted_in(self) -> Project | None:
        return None

    @property
    def grantable_fields(self) -> tuple[Field, ...]:
        """Those to which, and by which, a grant to read it can be limited."""
        return ()


class Asset(Grantable):
    """Something in a project that has an owner and can be granted: a dataset or a job."""

    shared_with_roles: ClassVar[models.Q] = models.Q()
    """Which of these the project's roles give more than a view of."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="%(class)ss")
    code = models.CharField(max_length=NAME_LENGTH)
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(blank=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_%(class)s_per_code")]

    def __str__(self) -> str:
        return f"{self.project.code}.{self.code}"

    @property
    def is_shared_with_roles(self) -> bool:
        return True

    @property
    def granted_in(self) -> Project:
        return self.project

    def reference_from(self, project: Project) -> str:
        return self.code if project.pk == self.project_id else str(self)

    def url(self, view: str) -> str:
        return reverse(view, args=[self.project.code, self.code])


class GrantTerms(models.Model):
    """What narrows a grant. One without terms is whole, and has no end."""

    grant = models.OneToOneField("guardian.UserObjectPermission", models.CASCADE, related_name="terms")
    limits = models.JSONField(null=True, help_text="As `Limits` dumps them, if there are any.")
    limits_rows = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"The terms of grant {self.grant_id}"


class AccessRequest(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        WITHDRAWN = "withdrawn", _("Withdrawn")

    requester = models.ForeignKey(User, models.CASCADE, related_name="+")
    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+")
    object_id = models.BigIntegerField()
    target = GenericForeignKey()
    name = models.TextField(help_text="That of its object, which may since have been deleted.")
    action = models.CharField(max_length=16)
    columns = models.JSONField(default=list, help_text="With none, every field.")
    accounts = models.ManyToManyField(User, related_name="+")
    reason = models.TextField()
    until = models.DateField(null=True)
    state = models.CharField(max_length=16, choices=State, default=State.WAITING, db_index=True)
    decider = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    answer = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.action} on {self.name}"


class SiteSettings(models.Model):
    """What administrators set in the browser. There is one row."""

    preview_as_owner = models.BooleanField(default=False)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_row_of_site_settings")]

    def __str__(self) -> str:
        return "System settings"

    @classmethod
    def current(cls) -> "SiteSettings":
        return cls.objects.first() or cls(id=1)


class AuditEntry(models.Model):
    """Who did what. It names objects, and never holds their data."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="audit_entries")
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    action = models.TextField()
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.action


class Message(models.Model):
    """Something that one person is told in their inbox. It names objects, and never holds their data."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    text = models.TextField()
    url = models.TextField()
    read = models.BooleanField(default=False)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["user", "read"], name="messages_by_reader")]

    def __str__(self) -> str:
        return self.text
