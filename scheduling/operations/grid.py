"""Jobs by business date."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext

from scheduling.models import Job, Run
from scheduling.operations import statuses
from scheduling.operations.statuses import Status, Tally
from scheduling.staleness.models import Mark

DATES = 14


@dataclass(frozen=True)
class Cell:
    """How one job stands on one business date."""

    day: date
    status: Status | None
    summary: str
    url: str = ""
    runs: int = 0
    stale: bool = False


def dates_until(last: date) -> list[date]:
    return [last - timedelta(back) for back in reversed(range(DATES))]


def having(jobs: QuerySet[Job], status: str, days: Sequence[date]) -> QuerySet[Job]:
    runs = statuses.with_status(Run.objects.filter(business_date__range=(days[0], days[-1])), status)
    return jobs.filter(pk__in=statuses.unreplaced(runs).values("job"))


def rows(jobs: Sequence[Job], days: Sequence[date]) -> list[tuple[Job, list[Cell]]]:
    tallies = statuses.tally_by_date(Run.objects.filter(job__in=jobs, business_date__in=days))
    marks = Mark.objects.standing().filter(run__job__in=jobs, run__business_date__in=days)
    stale = set(marks.values_list("run__job", "run__business_date"))
    return [
        (job, [_cell(job, day, tallies.get((job.pk, day)), (job.pk, day) in stale) for day in days])
        for job in jobs
    ]


def _cell(job: Job, day: date, tally: Tally | None, stale: bool) -> Cell:
    if tally is None:
        is_next = statuses.next_business_date(job) == day
        return (
            Cell(day, statuses.PLANNED, gettext("Planned")) if is_next else Cell(day, None, gettext("No run"))
        )
    if tally.size == 1:
        url = reverse("run", args=[job.project.code, tally.last_run])
        return Cell(day, tally.status, str(tally.status.label), url, 1, stale)
    return Cell(day, tally.status, str(tally), f"{job.url('job_runs')}?q={day}", tally.size, stale)
