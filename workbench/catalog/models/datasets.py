import uuid
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.engine.names import NAME_LENGTH
from workbench.engine.types import Field, Type
from workbench.projects.models import Asset, Project, User


class Structured(models.Model):
    schema = models.JSONField(default=list, help_text="A [name, type] pair for each field.")
    partition_by = models.JSONField(default=list)

    class Meta:
        abstract = True

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(Field(name, Type.parse(type)) for name, type in self.schema)

    @fields.setter
    def fields(self, fields: tuple[Field, ...]) -> None:
        self.schema = [[field.name, str(field.type)] for field in fields]


class BinEntry(models.Model):
    """Something deleted, with all that it takes to restore it."""

    TABLE, LOOKUP, PROJECT = "table", "lookup", "project"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=32, help_text="One of the above, or a job's kind.")
    code = models.CharField(max_length=NAME_LENGTH)
    name = models.TextField()
    codes = models.JSONField(help_text="Those that must be free for it to come back.")
    frozen = models.TextField(help_text="Its records, as `freezing.freeze` gives them.")
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    deleted_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    deleted_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"the project {self.code}" if self.kind == self.PROJECT else f"{self.project.code}.{self.code}"


class LiveDatasets(models.Manager["Dataset"]):
    def get_queryset(self) -> models.QuerySet["Dataset"]:
        return super().get_queryset().filter(bin=None)


class Dataset(Asset, Structured):  # noqa: DJ008 - Asset has __str__
    """Its structure is known before it has rows. Each version has its own, too."""

    actions = ("view", "read", "write", "own")
    shared_with_roles = Q(restricted=False)

    derived = models.BooleanField(default=False, help_text="A job writes it; files cannot be loaded into it.")
    retired = models.BooleanField(default=False, help_text="Its job no longer writes it. Its rows stay.")
    folder = models.CharField(
        max_length=400, blank=True, help_text="Its place under Data, such as Sales/Marts."
    )
    per_date = models.BooleanField(default=False, help_text="Each business date has its own versions.")
    restricted = models.BooleanField(
        default=False, help_text="It holds data that not all developers may read."
    )
    discoverable = models.BooleanField(
        default=False, help_text="Everyone who is signed in sees its name, description and fields."
    )
    primary_key = models.JSONField(default=list, help_text="The fields whose values no two rows share.")
    view_of = models.ForeignKey("self", models.PROTECT, null=True, related_name="views")
    view_fields = models.JSONField(default=list, help_text="For each field of a view, the one that it shows.")
    logical_type = models.CharField(max_length=16, blank=True, help_text="Only a logical table has one.")
    id_of = models.CharField(
        max_length=NAME_LENGTH, blank=True, help_text="The entity type whose ID its job puts first."
    )
    bin = models.ForeignKey(BinEntry, models.PROTECT, null=True, related_name="+", db_index=False)

    objects = LiveDatasets()
    with_binned = models.Manager["Dataset"]()

    class Meta(Asset.Meta):
        default_permissions = ("view", "read", "write", "own")
        constraints = [
            models.UniqueConstraint(
                fields=["project", "code"], condition=Q(bin=None), name="one_dataset_per_code"
            )
        ]

    def get_absolute_url(self) -> str:
        return self.url("dataset")

    @property
    def is_shared_with_roles(self) -> bool:
        return not self.restricted

    @property
    def grantable_fields(self) -> tuple[Field, ...]:
        return self.fields

    @property
    def has_job(self) -> bool:
        """If so, that job's definition describes it, and it is changed or deleted there."""
        return self.derived and not self.retired

    @property
    def stored(self) -> "Dataset":
        """The dataset whose versions hold the rows."""
        return self.view_of or self

    def retype_views(self) -> None:
        """Their fields take the types that its own now have."""
        types = {field.name: field.type for field in self.fields}
        for view in self.views.all():
            shown = zip(view.fields, view.view_fields, strict=True)
            view.fields = tuple(Field(own.name, types.get(name, own.type)) for own, name in shown)
            view.save(update_fields=["schema"])


class StoredFile(models.Model):
    """A Parquet file, which never changes, and which several versions of its dataset may share."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="files")
    name = models.CharField(max_length=100, unique=True)
    rows = models.BigIntegerField()
    size = models.BigIntegerField()
    checksum = models.CharField(max_length=8, blank=True, help_text="Empty until an old file is verified.")
    bounds = models.JSONField(help_text="[low, high, nulls] for each column.")
    marks = models.JSONField(default=list, help_text="[write id, rows] for each run of rows, in order.")

    def __str__(self) -> str:
        return self.name


class Lease(models.Model):
    """While one is alive, no stored file leaves the disk."""

    purpose = models.TextField()
    heartbeat_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.purpose


class Write(models.Model):
    """A full or incremental write. It leaves the rows that there were, less `deleted`, plus `added`."""

    class Mode(models.TextChoices):
        FULL = "full", _("Full")
        INCREMENTAL = "incremental", _("Incremental")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="writes")
    writer = models.TextField(help_text="The same for every write that could be a rerun of this one.")
    business_date = models.DateField()
    planned_at = models.DateTimeField(null=True)
    whole_day = models.BooleanField(help_text="It is its writer's only write for that date.")
    mode = models.CharField(max_length=16, choices=Mode)
    deleted = models.BigIntegerField(default=0)
    replaced = models.BigIntegerField(default=0, help_text="Stored rows swapped for one with the same key.")
    added = models.BigIntegerField(default=0)
    repeated = models.BigIntegerField(default=0, help_text="New rows whose key a later new row had.")
    held_back = models.BigIntegerField(default=0, help_text="New rows whose key a later write had written.")

    class Meta:
        indexes = [models.Index(fields=["dataset", "business_date"], name="writes_by_date")]

    def __str__(self) -> str:
        return f"the {self.mode} write for {self.business_date}"


class Intake(models.Model):
    """The files of one load. A version names its latest, so a restore takes back those that came after."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="intakes")
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    order = models.JSONField(help_text="How they were read and written: a `LoadOrder`.")
    files = models.JSONField(help_text="An `intakes.Taken` for each.")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"A load into {self.dataset}"


class Version(Structured):
    """Only erasure changes its rows. The highest number in a chain is current: two on one base collide."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    business_date = models.DateField(null=True)
    number = models.PositiveIntegerField()
    files = models.ManyToManyField(StoredFile, through="VersionFile", related_name="versions")
    rows = models.BigIntegerField()
    size = models.BigIntegerField()
    cause = models.TextField()
    report = models.JSONField(default=list, help_text="What the write trimmed, skipped, filled or left out.")
    revision = models.PositiveIntegerField(null=True, help_text="That of the job which computed these rows.")
    original = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="If a restore made it, the first with its rows.",
    )
    write = models.ForeignKey(Write, models.RESTRICT, null=True, related_name="versions")
    tally = models.JSONField(null=True, help_text="`counts`, if it keeps stored rows and has no `write`.")
    brought = models.BigIntegerField(null=True, help_text="The rows of a load that kept stored ones.")
    intake = models.ForeignKey(Intake, models.RESTRICT, null=True, related_name="+")
    undone = models.BooleanField(default=False, help_text="A restore has dropped its effect.")
    expired = models.BooleanField(default=False, help_text="Retention has removed its rows.")
    amended = models.PositiveIntegerField(default=0, help_text="Grows when an erasure takes rows out of it.")
    held = models.TextField(blank=True, help_text="Why it waits for a person. No run or API reads it.")
    withdrawn = models.TextField(blank=True, help_text="Why no run or API may read it any longer.")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "business_date", "number"], name="one_dated_version"),
            models.UniqueConstraint(
                fields=["dataset", "number"], condition=Q(business_date=None), name="one_undated_version"
            ),
        ]

    def __str__(self) -> str:
        dated = f" for {self.business_date}" if self.business_date else ""
        return f"{self.dataset}, version {self.number}{dated}"

    def get_absolute_url(self) -> str:
        return f"{self.dataset.get_absolute_url()}?version={self.pk}"

    @property
    def refusal(self) -> str:
        if not (why := self.withdrawn or self.held):
            return ""
        return (
            gettext("The result of {dataset} for {day} is withdrawn. {why}")
            if self.withdrawn
            else gettext("The result of {dataset} for {day} is held back. {why}")
        ).format(dataset=self.dataset, day=self.business_date, why=why)

    @property
    def counts(self) -> tuple[int, int, int]:
        """The rows that a run deleted, replaced and added to make it."""
        if self.write:
            return self.write.deleted, self.write.replaced, self.write.added
        before = self.dataset.versions.filter(
            business_date=self.business_date, number=self.number - 1
        ).first()
        return before.rows if before else 0, 0, self.rows


class VersionFile(models.Model):
    version = models.ForeignKey(Version, models.CASCADE, related_name="parts")
    file = models.ForeignKey(StoredFile, models.RESTRICT, related_name="+")
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "position"], name="one_file_per_position")]

    def __str__(self) -> str:
        return f"File {self.position} of {self.version}"


class LookupTable(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="lookup_tables")
    code = models.CharField(max_length=NAME_LENGTH)
    name = models.CharField(max_length=128)
    description = models.TextField(blank=True)
    type = models.CharField(max_length=20)
    pairs = models.JSONField(help_text="A [code, name] pair for each value.")
    stamp = models.PositiveIntegerField(default=0, help_text="Counts saves, so that none overwrites another.")

    class Meta:
        ordering = ["name", "code"]
        constraints = [models.UniqueConstraint(fields=["project", "code"], name="one_lookup_table_per_code")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("lookup", args=[self.project.code, self.code])

    @cached_property
    def labels(self) -> dict[str, str]:
        return dict(self.pairs)

    @property
    def size(self) -> int:
        return len(self.pairs)


class FieldNote(models.Model):
    """What people say about a field. It goes by name, so it outlasts a version that lacks the field."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="notes")
    name = models.TextField()
    comment = models.TextField(blank=True)
    is_identifier = models.BooleanField(null=True, help_text="Left unset, the field's name decides.")
    lookup = models.ForeignKey(LookupTable, models.PROTECT, null=True, related_name="notes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_note_per_field")]

    def __str__(self) -> str:
        return f"the field {self.name} of {self.dataset}"
