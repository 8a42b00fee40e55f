from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils.translation import gettext

from scheduling import registry
from scheduling.calendars.finding import find_calendar
from scheduling.definitions import JobDefinition
from scheduling.fields import OrderedJSONField
from scheduling.schedules import Schedule
from scheduling.timetable import Planned, Timetable
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.codes import split_reference
from workbench.projects.models import Asset, Project, User

if TYPE_CHECKING:
    from scheduling.kinds import JobKind, Part


class Job(Asset):
    """A job's identity. Its name, description and owner are those of the published revision, if any."""

    actions = ("view", "write", "own")

    kind_name = models.CharField("kind", max_length=32)
    published = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="+")
    stamp = models.PositiveIntegerField(default=0, help_text="Counts saves, so that none overwrites another.")
    scheduled_until = models.DateTimeField(
        null=True, help_text="Runs exist for its planned times up to this."
    )
    next_run_at = models.DateTimeField(null=True, db_index=True)
    planned_zone = models.CharField(max_length=64, blank=True, help_text="The zone that gave `next_run_at`.")
    seen_version = models.BigIntegerField(
        null=True, help_text="If it follows its inputs, the last commit seen."
    )
    paused_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    follows = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="followers", help_text="The workflow that runs it."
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
    def timetable(self) -> Timetable | None:
        """In development, jobs run only by hand."""
        schedule = not self.project.is_development and self.published and self.published.schedule
        return Timetable(schedule, self.project.zone, find_calendar) if schedule else None

    @property
    def next_planned(self) -> Planned | None:
        timetable = self.timetable
        return (
            next(timetable.after(self.scheduled_until), None) if timetable and self.scheduled_until else None
        )

    @property
    def rhythm(self) -> str:
        """Its schedule in words, or nothing if it is manual."""
        try:
            return self.shown.schedule.in_words() if self.shown.schedule else ""
        except UserError:
            return gettext("Its schedule has to be mended")

    @property
    def computes(self) -> bool:
        return self.kind.has_runs(self.shown.data)

    @property
    def follows_data(self) -> bool:
        return self.seen_version is not None

    @property
    def concurrency(self) -> int:
        return self.shown.data.get("running", {}).get("concurrency", 1)

    def inputs(self) -> models.QuerySet[Dataset]:
        return Dataset.objects.filter(links__job=self, links__writes=False).select_related("project")

    def outputs(self) -> models.QuerySet[Dataset]:
        return Dataset.objects.filter(links__job=self, links__writes=True).select_related("project")

    def own_outputs(self) -> models.QuerySet[Dataset]:
        return Dataset.objects.filter(links__job=self, links__declares=True).select_related("project")

    def used_by(self) -> models.QuerySet["Job"]:
        """The published jobs that pin a revision of it."""
        return Job.objects.filter(published__pins__job=self).select_related("project").order_by("pk")

    def pin(self, definition: JobDefinition, user: User | None = None) -> Any:
        """The definition with what is now published of the jobs that it uses, and of their parameters.

        Another project's part that neither this project nor the user knows of is as if it were not there.
        """
        return self.kind.bind(self.pin_revisions(definition, user), self)

    def pin_revisions(self, definition: JobDefinition, user: User | None = None) -> Any:
        codes = [use.reference for use in self.kind.uses(definition)]
        used = Job.objects.filter(project=self.project, code__in=codes).values("published")
        found, asked = list(_revisions().filter(pk__in=used)) if codes else [], set["Part"]()
        found += [job.published for job in self.kind.governors(definition, self.project) if job.published]
        pinned = definition.pinned_to(found)
        while parts := set(self.kind.parts(pinned)) - asked:
            asked |= parts
            found += self._revisions_of(parts, user)
            pinned = definition.pinned_to(found, self.project)
        return pinned

    def _revisions_of(self, parts: set["Part"], user: User | None) -> Iterator["Revision"]:
        """A version is the first revision that has it, so that a later one moves no pin."""
        wanted = {(each.kind, *split_reference(each.reference, self.project)): each for each in parts}
        named = Job.objects.filter(code__in=[code for *_, code in wanted], published__isnull=False)
        for job in named.select_related("project"):
            part = wanted.get((job.kind_name, job.project.code, job.code))
            if part and self._knows(job, user):
                revisions = _revisions().filter(job=job).order_by("number")
                if part.version is None:
                    yield from revisions.filter(pk=models.F("job__published"))
                else:
                    yield from [each for each in revisions if each.definition.version == part.version][:1]

    def _knows(self, part: "Job", user: User | None) -> bool:
        """One that it is published with stays known, so that a lost grant is called that.

        A logical table is guarded by the permissions on its dataset.
        """
        project, home = part.project, self.project.home
        return (
            project.home == home
            or not (project.is_development or project.authenticates_functions)
            or bool(self.published and self.published.pins.filter(job=part).exists())
            or part.links.filter(declares=True).exists()
            or any(
                access.can(each, access.Action.VIEW, part) for each in (user, home.service_account) if each
            )
        )


def _revisions() -> models.QuerySet["Revision"]:
    return Revision.objects.select_related("job__project", "job__owner")


class KindManager(models.Manager):
    """The manager of a kind's proxy model."""

    def __init__(self, kind_name: str) -> None:
        super().__init__()
        self.kind_name = kind_name

    def get_queryset(self) -> Any:
        return super().get_queryset().filter(kind_name=self.kind_name)


class Workflow(Job):
    objects = KindManager("workflow")  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ()


class SavedDefinition(models.Model):
    data = OrderedJSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        abstract = True

    @cached_property
    def definition(self) -> Any:
        definition: type[JobDefinition] = registry.kind(self.data["kind"]).definition
        return self._pinned(definition.parse(self.data))

    @cached_property
    def schedule(self) -> Schedule | None:
        """Read apart from the rest, so that a broken definition fails its runs, and stops nothing else."""
        if self.data.get("schedule"):
            return Schedule.parse(self.data["schedule"])
        kind = registry.KINDS.get(self.data.get("kind"))
        return Schedule(on_data=True) if kind and kind.follows_inputs and kind.has_runs(self.data) else None

    def _pinned(self, definition: JobDefinition) -> JobDefinition:
        raise NotImplementedError


class Draft(SavedDefinition):
    job = models.OneToOneField(Job, models.CASCADE, related_name="draft")
    base = models.ForeignKey("Revision", models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"The draft of {self.job}"

    def _pinned(self, definition: JobDefinition) -> JobDefinition:
        return self.job.pin(definition, self.author)


class Revision(SavedDefinition):
    """Never changes."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    comment = models.CharField(max_length=128, blank=True)
    pins = models.ManyToManyField("self", symmetrical=False, related_name="+")
    receives = models.JSONField(default=dict, help_text="Who passes each of its cross-node parameters.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number} of {self.job}"

    def _pinned(self, definition: JobDefinition) -> JobDefinition:
        kind = registry.kind(definition.kind)
        if kind.follows_inputs or kind.uses(definition) or kind.parts(definition):
            pins = self.pins.select_related("job__project", "job__owner")
            definition = definition.pinned_to(pins, self.job.project)
        return definition.receiving(self.receives)


class UnsavedForm(models.Model):
    """One person's half-filled editor, kept as they type. Unlike a draft, it need not be valid."""

    is_passing = True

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
    declares = models.BooleanField(default=False, help_text="The dataset is the job's own, and goes with it.")
    limits = models.JSONField(
        default=dict,
        help_text="At submission, the rows that its runs could read, and its submitter's fields.",
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "dataset", "writes"], name="one_link_each_way")]

    def __str__(self) -> str:
        return f"{self.job} {'writes' if self.writes else 'reads'} {self.dataset}"


class Dependency(models.Model):
    """One that the published revision has, from lineage or by its own word."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="dependencies")
    upstream = models.ForeignKey(Job, models.CASCADE, related_name="dependents")
    cycle = models.CharField(max_length=16)
    policy = models.CharField(max_length=16)
    enabled = models.BooleanField()
    automatic = models.BooleanField(help_text="The job reads what the upstream writes.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "upstream"], name="one_dependency_per_upstream")
        ]

    def __str__(self) -> str:
        return f"{self.job} depends on {self.upstream}"

    @property
    def is_current(self) -> bool:
        """Whether it reaches the run's own business date."""
        return self.cycle in ("current", "last_24_hours")

    @property
    def feeds(self) -> bool:
        """Whether the upstream's run for a date brings the job new data for that date."""
        return self.enabled and self.automatic and self.is_current

    @property
    def is_own_previous(self) -> bool:
        return self.job_id == self.upstream_id and self.cycle == "previous"
