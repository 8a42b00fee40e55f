"""A backfill's plan in short, and how far it has come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from django.db.models import Count, QuerySet

from scheduling.backfills import Step
from scheduling.models import Job, Run
from scheduling.operations.statuses import Status, Tally, status_of


@dataclass(frozen=True)
class PlannedJob:
    job: Job
    dates: list[date]
    runs: int


def by_job(steps: Sequence[Step]) -> list[PlannedJob]:
    days: dict[Job, list[date]] = defaultdict(list)
    for step in steps:
        days[step.job].append(step.business_date)
    return [PlannedJob(job, sorted(set(own)), len(own)) for job, own in days.items()]


class Progress(Tally):
    def _count(self, states: Iterable[str]) -> int:
        return sum(count for status, count in self.parts if status.name in states)

    @property
    def status(self) -> Status:
        """One success does not speak for runs that were skipped or wrote nothing."""
        return min((status for status, _ in self.parts), key=lambda status: status.name == "succeeded")

    @property
    def open(self) -> int:
        return self._count(Run.OPEN)

    @property
    def undone(self) -> int:
        return self._count(Run.UNSUCCESSFUL)

    @property
    def done(self) -> int:
        return self.size - self.open - self.undone

    @property
    def segments(self) -> list[tuple[Status, float, float]]:
        """Where each status starts and how wide it is, in percent. Successes fill it from the left."""
        segments, left = [], 0.0
        for status, count in sorted(
            self.parts, key=lambda p: (p[0].name in Run.OPEN, p[0].name in Run.UNSUCCESSFUL)
        ):
            segments.append((status, round(left, 2), round(width := 100 * count / self.size, 2)))
            left += width
        return segments


def progress_by(runs: QuerySet[Run], key: Literal["backfill", "job"]) -> dict[int, Progress]:
    found: dict[int, Progress] = defaultdict(Progress)
    for pk, state, run_type, undone, note, count in (
        runs.filter(parent=None).values_list(key, "state", "type", "undone", "note").annotate(Count("pk"))
    ):
        found[pk].add(status_of(state, run_type, undone, note), count)
    return found
