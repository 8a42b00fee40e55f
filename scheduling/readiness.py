"""What a run has to wait for. Dependencies join runs by business date, never by when they ran."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext

from scheduling.arrivals import new_dates
from scheduling.dependencies import cycle_dates, pick
from scheduling.models import Dependency, Job, Run
from scheduling.schedules import RunType
from workbench.engine.errors import UserError

State = Run.State


class Awaited(NamedTuple):
    """One planned time of an upstream job. It has no run until that time has come."""

    at: datetime
    job: Job
    business_date: date
    run: Run | None
    why: str = ""
    """Why it has no run, if that is not for the clock."""

    @property
    def is_done(self) -> bool:
        return self.run is not None and self.run.is_done


def blockers(run: Run) -> list[Awaited]:
    """A run by hand waits for nothing, nor does a node's, and one in a backfill only for the others in it."""
    if run.trigger in (Run.Trigger.MANUAL, Run.Trigger.WORKFLOW):
        return []
    found = []
    for dependency in _dependencies(run.job):
        if run.backfill_id:
            found += _within_backfill(dependency, run)
        elif dependency.is_own_previous:
            found += _own_previous(run)
        else:
            found += _by_schedule(dependency, run.business_date, run.moment)
    return [awaited for awaited in dict.fromkeys(found) if not awaited.is_done]


def _dependencies(job: Job) -> QuerySet[Dependency]:
    return job.dependencies.filter(enabled=True).select_related("upstream__project", "upstream__published")


def _own_previous(run: Run) -> list[Awaited]:
    """New data for a date mends that date's own failure, so such a run waits for the date before."""
    earlier = run.job.runs.filter(trigger=run.trigger).exclude(type=RunType.DRY_RUN)
    if run.trigger == Run.Trigger.DATA:
        last = earlier.filter(business_date__lt=run.business_date).order_by("business_date").last()
        return _last_for_data(run.job, last.business_date) if last else []
    last = (
        earlier.filter(planned_at__lt=run.moment).exclude(state=State.SKIPPED).order_by("planned_at").last()
    )
    return [a for a in _working(run.job, last.business_date) if a.at == last.planned_at] if last else []


def _by_schedule(dependency: Dependency, own_day: date, moment: datetime) -> list[Awaited]:
    upstream, days = dependency.upstream, cycle_dates(dependency, own_day)
    try:
        planned = pick(dependency, [awaited for day in days for awaited in _working(upstream, day)], moment)
        if upstream.follows_data:
            planned += [awaited for day in days for awaited in _following_data(upstream, day, moment)]
    except UserError:
        return [Awaited(moment, upstream, days[-1], None, gettext("cannot be scheduled until it is mended"))]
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


def _following_data(job: Job, day: date, moment: datetime) -> Iterator[Awaited]:
    """Its run for a date is as good as planned once that of a job which feeds it is."""
    yield from _last_for_data(job, day)
    timetable = job.timetable
    if timetable and timetable.covers(day) and timetable.verdict(day).type is not RunType.DRY_RUN:
        for dependency in _dependencies(job):
            if dependency.feeds:
                yield from _by_schedule(dependency, day, moment)
        if day in new_dates(job):
            yield Awaited(moment, job, day, None, gettext("is about to run"))


def _last_for_data(job: Job, day: date) -> list[Awaited]:
    runs = job.runs.filter(business_date=day).order_by("pk")
    last = runs.filter(trigger=Run.Trigger.DATA).last()
    return [_awaiting(standing(list(runs.filter(pk__gte=last.pk))))] if last else []


def standing(runs: list[Run]) -> Run:
    """Of the runs for one planned time, in order, the one that counts. A failed rerun undoes no success."""
    return max(reversed(runs), key=lambda run: (run.state in Run.ACTIVE, run.is_done))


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
    if timetable is None or timetable.verdict(day).type is RunType.DRY_RUN:
        return False
    if not (
        timetable.planned(day) or (writer.follows_data and timetable.covers(day) and _is_fed(writer, day))
    ):
        return False
    settled = writer.runs.filter(business_date=day)
    skipped = settled.filter(state=State.SKIPPED, trigger=Run.Trigger.SCHEDULE)
    return not (skipped | settled.filter(state=State.SUCCEEDED)).exists()


def _is_fed(job: Job, day: date) -> bool:
    """Whether a job that it follows has written for the date, or has yet to."""
    return any(
        each.upstream.runs.filter(business_date=day, written__isnull=False).exists()
        or result_is_owed(each.upstream, day)
        for each in _dependencies(job)
        if each.feeds
    )
