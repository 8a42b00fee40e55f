"""How a run's state is shown, and how the runs of one job and date are summed up."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.models import Job, Run
from scheduling.registry import KINDS
from scheduling.schedules import RunType
from workbench.projects import access
from workbench.projects.models import User
from workbench.ui.words import Words

State = Run.State


@dataclass(frozen=True)
class Status:
    name: str
    label: Words
    icon: str


STATUSES = {
    status.name: status
    for status in (
        Status("failed", _("Failed"), "x"),
        Status("running", _("Running"), "loader-2"),
        Status("paused", _("Paused"), "player-pause"),
        Status("queued", _("Queued"), "clock"),
        Status("waiting", _("Waiting"), "hourglass"),
        Status("cancelled", _("Cancelled"), "ban"),
        Status("undone", _("Undone"), "arrow-back-up"),
        Status("succeeded", _("Succeeded"), "check"),
        Status("marked", _("Marked as success"), "hand-finger"),
        Status("superseded", _("Superseded"), "stack-2"),
        Status("dry_run", _("Dry run"), "droplet-off"),
        Status("skipped", _("Skipped"), "player-skip-forward"),
    )
}
"""A run's state, with dry, marked and undone runs told apart. What most needs attention comes first."""
PLANNED = Status("planned", _("Planned"), "calendar-time")
MARKED = Q(state=State.SUCCEEDED, note__endswith=Run.MARKED)


def status_of(state: str, run_type: str, undone: bool, note: str = "") -> Status:
    if state == State.SUCCEEDED and note.endswith(Run.MARKED):
        return STATUSES["marked"]
    if undone and state == State.SUCCEEDED:
        return STATUSES["undone"]
    return STATUSES["dry_run" if (state, run_type) == (State.SUCCEEDED, RunType.DRY_RUN) else state]


def with_status(runs: QuerySet[Run], name: str) -> QuerySet[Run]:
    apart = {
        "dry_run": Q(state=State.SUCCEEDED, type=RunType.DRY_RUN),
        "marked": MARKED,
        "undone": Q(state=State.SUCCEEDED, undone=True),
    }
    return (
        runs.filter(apart[name])
        if name in apart
        else runs.filter(*(~each for each in apart.values()), state=name)
    )


def unreplaced(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Leaves out those that ended badly and have been run again."""
    later = Run.objects.filter(
        job=OuterRef("job"), business_date=OuterRef("business_date"), pk__gt=OuterRef("pk")
    )
    of_whole_date = Q(planned_at=None) | Q(trigger=Run.Trigger.DATA)
    again = Exists(later.filter(of_whole_date | Q(planned_at=OuterRef("planned_at")))) | (
        of_whole_date & Exists(later)
    )
    return runs.filter(Q(state__in=(State.SUCCEEDED, *Run.OPEN), undone=False) | ~again)


@dataclass
class Tally:
    """Some runs, counted by status."""

    counts: Counter[Status] = field(default_factory=Counter)
    last_run: int = 0

    def add(self, status: Status, count: int, last_run: int = 0) -> None:
        self.counts[status] += count
        self.last_run = max(self.last_run, last_run)

    @property
    def parts(self) -> list[tuple[Status, int]]:
        return [(status, self.counts[status]) for status in STATUSES.values() if status in self.counts]

    @property
    def status(self) -> Status:
        return self.parts[0][0]

    @property
    def size(self) -> int:
        return self.counts.total()

    def __str__(self) -> str:
        return ", ".join(
            gettext("{count:,} {status}").format(count=count, status=status.label.lower())
            for status, count in self.parts
        )


def tally_by_date(runs: QuerySet[Run]) -> dict[tuple[int, date], Tally]:
    """By job and business date."""
    tallies: dict[tuple[int, date], Tally] = defaultdict(Tally)
    groups = unreplaced(runs).values_list("job", "business_date", "state", "type", "undone", "note")
    for job_id, day, state, run_type, undone, note, count, last in groups.annotate(Count("pk"), Max("pk")):
        tallies[job_id, day].add(status_of(state, run_type, undone, note), count, last)
    return dict(tallies)


def runnable_jobs(user: User, action: access.Action = access.Action.VIEW) -> QuerySet[Job]:
    """The published jobs that have runs of their own."""
    kinds = [name for name, kind in KINDS.items() if kind.computes]
    jobs = Job.objects.filter(kind_name__in=kinds, published__isnull=False).select_related("project")
    for kind in KINDS.values():
        jobs = jobs.exclude(kind.idle)
    return access.restrict(jobs, user, action).order_by("name", "pk")


def next_business_date(job: Job) -> date | None:
    return job.next_run_at.astimezone(job.project.zone).date() - timedelta(1) if job.next_run_at else None
