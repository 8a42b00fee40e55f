"""What the schedules of a project would do for one business date, if every run worked and took no time."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache
from graphlib import TopologicalSorter

from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from scheduling.calendars.finding import find_calendar
from scheduling.dependencies import cycle_dates, pick
from scheduling.models import Dependency, Job, Run
from scheduling.operations.statuses import Status, runnable_jobs
from scheduling.scheduler import opening
from scheduling.timetable import Timetable
from workbench.engine.errors import UserError
from workbench.projects.models import Project, User

FAILS = Status("failed", _("Would fail"), "x")
PAUSED = Status("paused", _("Paused"), "player-pause")
BLOCKED = Status("blocked", pgettext_lazy("simulation", "Blocked"), "hand-stop")
WAITS = Status("waiting", _("Would wait"), "hourglass")
RUNS = Status("succeeded", _("Would run"), "check")
DRY = Status("dry_run", _("Dry run"), "droplet-off")
SKIPPED = Status("skipped", _("Skipped"), "player-skip-forward")
UNTIMED = Status("planned", _("Not by the clock"), "hand-click")
OUTCOMES = (FAILS, PAUSED, BLOCKED, WAITS, RUNS, DRY, SKIPPED, UNTIMED)
STUCK = (FAILS, PAUSED, BLOCKED)
OPENINGS = {Run.State.FAILED: FAILS, Run.State.SUCCEEDED: DRY, Run.State.PAUSED: PAUSED}


@dataclass
class Forecast:
    job: Job
    day: date
    outcome: Status
    why: list[str] = field(default_factory=list)
    starts: dict[datetime, datetime] = field(default_factory=dict)
    """Each planned time, and when its run could start."""
    root: "Forecast | None" = None
    """What blocks it in the end."""

    @property
    def times(self) -> list[datetime]:
        return list(self.starts)


def simulate(user: User, project: Project, day: date) -> list[Forecast]:
    """What needs a person first, then in order of time."""
    forecasts = [f for f in _Simulation(user, project, day).run() if f.job.project_id == project.pk]
    return sorted(forecasts, key=lambda f: (OUTCOMES.index(f.outcome), f.times[:1], f.job.name))


class _Simulation:
    def __init__(self, user: User, project: Project, day: date) -> None:
        self.day, self.find_calendar = day, cache(find_calendar)
        self.jobs: dict[int, Job] = {}
        self.dependencies: dict[int, list[Dependency]] = {}
        self.forecasts: dict[tuple[int, date], Forecast] = {}
        visible = runnable_jobs(user).select_related("published", "paused_by")
        found = visible.filter(project=project)
        while found:
            self.jobs |= {job.pk: job for job in found}
            wanted = set()
            for dependency in Dependency.objects.filter(job__in=found, enabled=True).order_by("pk"):
                dependency.job = self.jobs[dependency.job_id]
                self.dependencies.setdefault(dependency.job_id, []).append(dependency)
                wanted.add(dependency.upstream_id)
            found = visible.filter(pk__in=wanted - self.jobs.keys())

    def run(self) -> list[Forecast]:
        above = {
            pk: [d.upstream_id for d in self.dependencies.get(pk, []) if d.is_current] for pk in self.jobs
        }
        for pk in TopologicalSorter(above).static_order():
            if pk not in self.jobs:
                continue
            forecast = self._forecast(self.jobs[pk], self.day)
            if forecast.job.follows_data and forecast.outcome is not SKIPPED:
                self._feed(forecast)
            if forecast.outcome is RUNS:
                for dependency in self.dependencies.get(pk, []):
                    self._follow(forecast, dependency)
        return [self.forecasts[pk, self.day] for pk in self.jobs]

    def _forecast(self, job: Job, day: date) -> Forecast:
        """By its own schedule alone, until `run` has followed its dependencies."""
        if (job.pk, day) not in self.forecasts:
            try:
                timetable = job.timetable and replace(job.timetable, find_calendar=self.find_calendar)
                outcome, why = _by_schedule(job, timetable, day)
                times = timetable.planned(day) if timetable else []
            except UserError as error:
                outcome, why, times = FAILS, str(error), []
            starts = {at: at for at in times}
            self.forecasts[job.pk, day] = Forecast(job, day, outcome, [why] if why else [], starts)
        return self.forecasts[job.pk, day]

    def _feed(self, own: Forecast) -> None:
        """A job that follows its inputs runs when those that write them have."""
        feeders = [d.upstream_id for d in self.dependencies.get(own.job.pk, []) if d.feeds]
        cycle = [self.forecasts[pk, own.day] for pk in feeders if pk in self.jobs]
        if times := [at for f in cycle if f.outcome is not DRY for at in f.starts]:
            own.starts = {max(times): max(times)}
            own.outcome = RUNS if own.outcome is UNTIMED else own.outcome

    def _follow(self, own: Forecast, dependency: Dependency) -> None:
        upstream = self.jobs.get(dependency.upstream_id)
        if upstream is None:
            _explain(own, WAITS, gettext("It depends on a job that you may not see."))
            return
        cycle = [self._forecast(upstream, day) for day in cycle_dates(dependency, own.day)]
        working = [(at, f) for f in cycle if f.outcome is not DRY for at in f.starts]
        awaited = {at: pick(dependency, working, at) for at in own.starts}
        name = upstream.name if upstream.project_id == own.job.project_id else str(upstream)
        if not any(awaited.values()):
            _explain(
                own,
                RUNS,
                gettext("{name} has no working run planned, so its latest earlier result is used.").format(
                    name=name
                ),
            )
        elif stuck := next((f for picked in awaited.values() for _, f in picked if f.outcome in STUCK), None):
            own.root = own.root or stuck.root or stuck
            _explain(
                own,
                BLOCKED,
                gettext("It waits for {name} for {day}, which would not finish.").format(
                    name=name, day=stuck.day
                ),
            )
        else:
            ready = {at: max((f.starts[t] for t, f in picked), default=at) for at, picked in awaited.items()}
            own.starts = {at: max(start, ready[at]) for at, start in own.starts.items()}
            if late := [start for at, start in ready.items() if start > at]:
                until = timezone.localtime(late[0], own.job.project.zone)
                _explain(
                    own,
                    WAITS,
                    gettext("It waits for {name}, which starts at {at}.").format(
                        name=name, at=f"{until:%H:%M}"
                    ),
                )
            else:
                _explain(
                    own,
                    RUNS,
                    gettext("It follows its own earlier run.")
                    if upstream == own.job
                    else gettext("It follows {name}.").format(name=name),
                )


def _explain(forecast: Forecast, outcome: Status, why: str) -> None:
    """Only the reasons for the gravest outcome are kept."""
    if OUTCOMES.index(outcome) < OUTCOMES.index(forecast.outcome):
        forecast.outcome, forecast.why = outcome, []
    if outcome is forecast.outcome:
        forecast.why.append(why)


def _by_schedule(job: Job, timetable: Timetable | None, day: date) -> tuple[Status, str]:
    """In the order in which the scheduler decides."""
    if job.follows_id:
        return UNTIMED, gettext("It runs as a node of its workflow.")
    if timetable is None:
        return UNTIMED, gettext("It has no schedule, and runs when someone starts it.")
    schedule = timetable.schedule
    if not timetable.covers(day):
        is_early = schedule.start and day < schedule.start
        bound = (
            gettext("Its schedule starts on {day}.").format(day=schedule.start)
            if is_early
            else gettext("Its schedule ends on {day}.").format(day=schedule.end)
        )
        return SKIPPED, bound
    if not schedule.on_data and not timetable.times(day):
        return SKIPPED, gettext("Its schedule plans no run: {schedule}.").format(schedule=schedule.in_words())
    state, why = opening(job, timetable.verdict(day))
    if state in OPENINGS:
        return OPENINGS[state], why
    return (UNTIMED, gettext("It runs whenever an input gets new data.")) if schedule.on_data else (RUNS, "")
