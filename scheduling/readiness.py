"""What a run has to wait for. Dependencies join runs by business date, never by when they ran."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from scheduling.dependencies import cycle_dates, pick
from scheduling.models import Dependency, Job, Run
from scheduling.schedules import RunType

State = Run.State


class Awaited(NamedTuple):
    """One planned time of an upstream job. It has no run until that time has come."""

    at: datetime
    job: Job
    business_date: date
    run: Run | None

    @property
    def is_done(self) -> bool:
        return self.run is not None and self.run.state == State.SUCCEEDED


def blockers(run: Run) -> list[Awaited]:
    """A run by hand waits for nothing, nor does a node's, and one in a backfill only for the others in it."""
    if run.trigger in (Run.Trigger.MANUAL, Run.Trigger.WORKFLOW):
        return []
    found = []
    for dependency in run.job.dependencies.filter(enabled=True).select_related(
        "upstream__project", "upstream__published"
    ):
        found += (_within_backfill if run.backfill_id else _by_schedule)(dependency, run)
    return [awaited for awaited in found if not awaited.is_done]


def _by_schedule(dependency: Dependency, run: Run) -> list[Awaited]:
    upstream = dependency.upstream
    if dependency.is_own_previous:
        earlier = upstream.runs.filter(trigger=run.trigger, planned_at__lt=run.moment)
        last = (
            earlier.exclude(type=RunType.DRY_RUN).exclude(state=State.SKIPPED).order_by("-planned_at").first()
        )
        return [a for a in _working(upstream, last.business_date) if a.at == last.planned_at] if last else []
    days = cycle_dates(dependency, run.business_date)
    planned = pick(dependency, [awaited for day in days for awaited in _working(upstream, day)], run.moment)
    # With nothing planned nothing waits, but a result that is being made is worth the moment.
    under_way = upstream.runs.filter(business_date__in=days, state__in=Run.ACTIVE)
    return planned or list(map(_awaiting, under_way))


def _working(job: Job, day: date) -> Iterator[Awaited]:
    runs = list(job.runs.filter(business_date=day).order_by("pk"))
    scheduled = [run for run in runs if run.trigger == Run.Trigger.SCHEDULE]
    times = {run.planned_at for run in scheduled}
    for run in scheduled:
        if run.type != RunType.DRY_RUN and run.state != State.SKIPPED:
            # A later run for another time, after the schedule was changed, stands for any.
            again = [
                r
                for r in runs
                if r.pk > run.pk and (r.planned_at == run.planned_at or r.planned_at not in times)
            ]
            yield Awaited(run.moment, job, day, standing([run, *again]))
    timetable = job.timetable
    if timetable and job.scheduled_until and timetable.verdict(day).type is not RunType.DRY_RUN:
        yield from (Awaited(at, job, day, None) for at in timetable.planned(day) if at > job.scheduled_until)


def standing(runs: list[Run]) -> Run:
    """Of the runs for one planned time, in order, the one that counts. A failed rerun undoes no success."""
    return max(reversed(runs), key=lambda run: (run.state in Run.ACTIVE, run.state == State.SUCCEEDED))


def _within_backfill(dependency: Dependency, run: Run) -> list[Awaited]:
    together = dependency.upstream.runs.filter(backfill=run.backfill_id, parent=None).order_by("pk")
    if dependency.is_own_previous:
        last = together.filter(pk__lt=run.pk).last()
        return [_awaiting(last)] if last else []
    latest = {
        (r.business_date, r.planned_at): r
        for r in together.filter(business_date__in=cycle_dates(dependency, run.business_date))
    }
    return list(map(_awaiting, latest.values()))


def _awaiting(run: Run) -> Awaited:
    return Awaited(run.moment, run.job, run.business_date, run)


def result_is_owed(writer: Job, day: date) -> bool:
    """Whether a working run is planned for the date, and has not been passed over or marked as a success."""
    timetable = writer.timetable
    if timetable is None or not timetable.planned(day) or timetable.verdict(day).type is RunType.DRY_RUN:
        return False
    settled = writer.runs.filter(business_date=day)
    skipped = settled.filter(state=State.SKIPPED, trigger=Run.Trigger.SCHEDULE)
    return not (skipped | settled.filter(state=State.SUCCEEDED)).exists()
