"""When the runs of one day on the clock were planned, waited and worked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import Q, QuerySet

from scheduling.models import Job, Run
from scheduling.operations.statuses import PLANNED, STATUSES, Status, status_of
from workbench.projects.models import Project

MINUTE = timedelta(minutes=1)
STEPS = [minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180)]
MAX_TICKS = 9
PLACES = 400
"""Of marks that would lie on each other, one is drawn."""


@dataclass(frozen=True)
class Span:
    status: Status
    start: datetime
    end: datetime
    run: Run | None = None


@dataclass(frozen=True)
class Bar:
    """Placed in percent of the axis."""

    span: Span
    left: float
    width: float


@dataclass(frozen=True)
class Chart:
    lanes: list[tuple[Job, list[Bar]]]
    ticks: list[tuple[datetime, float]]
    now: float | None


class Timeline:
    def __init__(self, project: Project, day: date, now: datetime) -> None:
        self.day, self.now = day, now
        self.start, self.end = (
            datetime.combine(day + timedelta(n), time(), project.zone).astimezone(UTC) for n in (0, 1)
        )

    def order(self, jobs: QuerySet[Job]) -> list[int]:
        """The jobs that have something to show, earliest first."""
        due = jobs.filter(next_run_at__lt=self.end) if self.end > self.now else jobs.none()
        first = dict(due.values_list("pk", "next_run_at"))
        # Given the jobs, the database would go through every run that they ever had.
        first |= dict(self._runs().order_by("-created_at").values_list("job", "created_at"))
        return sorted(first.keys() & jobs.values_list("pk", flat=True), key=lambda pk: (first[pk], pk))

    def chart(self, jobs: Sequence[Job]) -> Chart:
        spans: dict[int, list[Span]] = defaultdict(list)
        for run in self._runs().filter(job__in=jobs).order_by("pk"):
            spans[run.job_id] += self._spans(run)
        for job in jobs:
            spans[job.pk] += [Span(PLANNED, at, at) for at in self._still_planned(job)]
        ticks = self._ticks([at for lane in spans.values() for s in lane for at in (s.start, s.end)])

        def place(at: datetime) -> float:
            return round(100 * min(max((at - ticks[0]) / (ticks[-1] - ticks[0]), 0), 1), 2)

        def bars(lane: list[Span]) -> list[Bar]:
            rings_on_top = sorted(lane, key=lambda span: span.status is PLANNED)
            placed = (Bar(s, place(s.start), round(place(s.end) - place(s.start), 2)) for s in rings_on_top)
            return list({(bar.span.status, bar.left * PLACES // 100): bar for bar in placed}.values())

        return Chart(
            [(job, bars(spans[job.pk])) for job in jobs],
            [(tick, place(tick)) for tick in ticks],
            place(self.now) if ticks[0] <= self.now <= ticks[-1] else None,
        )

    def _runs(self) -> QuerySet[Run]:
        # Naming the states lets the index on state and end serve.
        ended = Q(state__in=set(Run.State) - set(Run.OPEN), finished_at__gte=self.start)
        going = Q(state__in=Run.OPEN if self.start <= self.now else ())
        return Run.objects.filter(ended | going, created_at__lt=self.end)

    def _spans(self, run: Run) -> Iterator[Span]:
        status, end = status_of(run.state, run.type, run.undone, run.note), run.finished_at or self.now
        if run.trigger == Run.Trigger.SCHEDULE and self.start <= run.moment < self.end:
            yield Span(PLANNED, run.moment, run.moment, run)
        if run.is_open and run.state != Run.State.RUNNING:
            yield Span(status, run.created_at, end, run)
            return
        started = run.started_at or end
        if started - run.created_at > timedelta(seconds=1):
            yield Span(STATUSES["waiting"], run.created_at, started, run)
        if started < self.end:
            yield Span(status, started, end, run)

    def _still_planned(self, job: Job) -> list[datetime]:
        timetable, until = job.timetable, job.scheduled_until
        times = timetable.planned(self.day - timedelta(1)) if timetable else []
        return [at for at in times if until and at > until]

    def _ticks(self, moments: list[datetime]) -> list[datetime]:
        """Round times that enclose the moments, within the day."""
        low = max(min(moments, default=self.start), self.start)
        high = min(max(moments, default=self.end), self.end)
        step = next((step for step in STEPS if (high - low) / step < MAX_TICKS), STEPS[-1])
        first = (low - self.start) // step
        last = max(-((self.start - high) // step), first + 1)
        return [self.start + n * step for n in range(first, last + 1)]
