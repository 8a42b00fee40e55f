"""What an alert says, to someone who may or may not know of its job."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from scheduling.alerts.lateness import due_at
from scheduling.alerts.models import Alert, Notice
from scheduling.models import Job, Run
from scheduling.runs import may_read_log
from workbench.projects import access
from workbench.projects.access import Action
from workbench.ui.words import Words, term

Kind = Alert.Kind
NAMED = 5
_TITLES = {
    Kind.FAILED: _("{job} for {day} failed"),
    Kind.TIMED_OUT: _("{job} for {day} timed out"),
    Kind.LATE: _("{job} for {day} is late"),
    Kind.HELD: _("{job} for {day} waits for missing data"),
    Kind.BLOCKING: _("{job} for {day} makes other runs late"),
}

_ENDS: dict[str, Words] = {
    Run.State.SUCCEEDED: _("It has since succeeded."),
    Run.State.FAILED: _("It has failed."),
}


@dataclass(frozen=True)
class Story:
    kind: Kind
    title: str
    run: Run | None = None
    runs: int = 1
    held_up: int = 0
    named: tuple[str, ...] = ()
    """The first few of the runs held up."""
    is_over: bool = False

    @property
    def extent(self) -> str:
        more = self.runs - 1
        same = (
            ngettext(
                "The same happened to {more:,} more run of the job.",
                "The same happened to {more:,} more runs of the job.",
                more,
            ).format(more=more)
            if more
            else ""
        )
        if not self.held_up:
            return same
        others = self.held_up - len(self.named)
        names = ", ".join(self.named)
        if others:
            names = gettext("{names} and {more:,} more").format(names=names, more=others)
        if self.is_over:
            held = ngettext(
                "It held up {count:,} run: {names}.", "It held up {count:,} runs: {names}.", self.held_up
            ).format(count=self.held_up, names=names)
        else:
            held = ngettext(
                "It holds up {count:,} run: {names}.", "It holds up {count:,} runs: {names}.", self.held_up
            ).format(count=self.held_up, names=names)
        return f"{held} {same}".strip()

    @property
    def link(self) -> str:
        return settings.SITE_URL + self.run.get_absolute_url() if self.run and settings.SITE_URL else ""


def in_full(alert: Alert, visible: QuerySet[Job]) -> Story:
    kind, run = Kind(alert.kind), alert.run
    title = _TITLES[kind].format(job=run.job, day=run.business_date)
    if run.backfill:
        title = gettext("{title} in a {purpose}").format(title=title, purpose=term(run.backfill.purpose))
    held_up = alert.held_up.filter(job__in=visible).select_related("job__project", "job__published")
    named = tuple(map(_name, held_up.order_by("planned_at", "pk")[:NAMED]))
    is_over = run.is_done or not held_up.filter(state__in=Run.OPEN).exists()
    return Story(kind, title, run, alert.incidents.count(), held_up.count(), named, is_over)


def _name(run: Run) -> str:
    due = due_at(run) if run.trigger in Run.AUTOMATIC else None
    late = " " + gettext("(past its deadline)") if due and due <= (run.finished_at or timezone.now()) else ""
    return gettext("{job} for {business_date}{late}").format(
        job=run.job, business_date=run.business_date, late=late
    )


def as_held_up(run: Run) -> Story:
    """For those who may know of the run that waits, and not of the one that it waits for."""
    return Story(
        Kind.LATE,
        gettext("{job} for {business_date} is late, held up by another job").format(
            job=run.job, business_date=run.business_date
        ),
        run,
    )


def story_of(notice: Notice) -> Story:
    if access.can(notice.user, Action.VIEW, notice.alert.job):
        return in_full(notice.alert, access.restrict(Job.objects.all(), notice.user, Action.VIEW))
    if access.can(notice.user, Action.VIEW, notice.run.job):
        return as_held_up(notice.run)
    return Story(Kind(notice.alert.kind), gettext("A job that you may no longer view"))


def cause_of(notice: Notice, story: Story) -> str:
    """Errors and holds quote data, so they follow the log's permissions."""
    run = notice.alert.run
    if story.run != run:
        return ""
    if story.kind in (Kind.LATE, Kind.BLOCKING):
        if run.state == Run.State.PAUSED:
            return run.note
        return (
            gettext("It is still {state}.").format(state=term(run.state))
            if run.is_open
            else str(_ENDS.get(run.state, gettext("It was {state}.").format(state=term(run.state))))
        )
    if not may_read_log(notice.user, run):
        return gettext("Its cause is shown only to those who may read its inputs.")
    return run.hold if story.kind is Kind.HELD else run.error
