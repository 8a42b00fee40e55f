"""What an alert says, to someone who may or may not know of its job."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from scheduling.alerts.models import Alert, Notice
from scheduling.models import Job, Run
from scheduling.runs import may_read_log
from workbench.projects import access
from workbench.projects.access import Action

Kind = Alert.Kind
_VERBS = {
    Kind.FAILED: "failed",
    Kind.TIMED_OUT: "timed out",
    Kind.LATE: "is late",
    Kind.HELD: "waits for missing data",
    Kind.BLOCKING: "makes other runs late",
}


@dataclass(frozen=True)
class Story:
    kind: Kind
    title: str
    run: Run | None = None
    runs: int = 1
    held_up: int = 0

    @property
    def extent(self) -> str:
        more = self.runs - 1
        same = f"So it is with {more:,} more run{pluralize(more)} of the job." if more else ""
        held_up = f"It holds up {self.held_up:,} run{pluralize(self.held_up)}." if self.held_up else ""
        return f"{held_up} {same}".strip()

    @property
    def link(self) -> str:
        return settings.SITE_URL + self.run.get_absolute_url() if self.run and settings.SITE_URL else ""


def in_full(alert: Alert, visible: QuerySet[Job]) -> Story:
    kind, run = Kind(alert.kind), alert.run
    within = f" in a {run.backfill.purpose}" if run.backfill else ""
    title = f"{run.job} for {run.business_date} {_VERBS[kind]}{within}"
    return Story(kind, title, run, alert.incidents.count(), alert.held_up.filter(job__in=visible).count())


def as_held_up(run: Run) -> Story:
    """For those who may know of the run that waits, and not of the one that it waits for."""
    return Story(Kind.LATE, f"{run.job} for {run.business_date} is late, held up by another job", run)


def story_of(notice: Notice) -> Story:
    if access.can(notice.user, Action.VIEW, notice.alert.job):
        return in_full(notice.alert, access.restrict(Job.objects.all(), notice.user, Action.VIEW))
    if access.can(notice.user, Action.VIEW, notice.run.job):
        return as_held_up(notice.run)
    return Story(Kind(notice.alert.kind), "A job that you may no longer view")


def cause_of(notice: Notice, story: Story) -> str:
    """Errors and holds quote data, so they follow the log's permissions."""
    run = notice.alert.run
    if story.run != run:
        return ""
    if story.kind in (Kind.LATE, Kind.BLOCKING):
        return run.note if run.state == Run.State.PAUSED else f"Its state is now “{run.state}”."
    if not may_read_log(notice.user, run):
        return "Its cause is shown only to those who may read its inputs."
    return run.hold if story.kind is Kind.HELD else run.error
