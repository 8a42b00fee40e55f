"""The runs that a schedule plans. It is pure, and serves both the scheduler and the run plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim

from scheduling.calendars.days import FindCalendar
from scheduling.day_conditions import matches, parameters_in_test
from scheduling.schedules import RunType, Schedule, ScheduleCondition
from workbench.engine.errors import UserError

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)


@dataclass(frozen=True)
class Verdict:
    """What the conditions say of one business date."""

    type: RunType
    condition: ScheduleCondition | None = None
    error: str = ""
    """Why they cannot say, as when a calendar does not cover the date. Its runs then fail."""
    is_open: bool = False
    """The condition tests a cross-node parameter, so it and those below it wait for the upstream's run."""

    @property
    def note(self) -> str:
        """Why a run does no work."""
        cause = f"the condition “{self.condition.name}”" if self.condition else "its schedule"
        is_dry = self.type is RunType.DRY_RUN
        return f"A dry run, by {cause}: it does no work." if is_dry else f"It is paused by {cause}."


@dataclass(frozen=True)
class Planned:
    run_at: datetime
    business_date: date


@dataclass(frozen=True)
class Timetable:
    schedule: Schedule
    zone: ZoneInfo
    find_calendar: FindCalendar

    def covers(self, day: date) -> bool:
        return (self.schedule.start or date.min) <= day <= (self.schedule.end or date.max)

    def times(self, day: date) -> list[datetime]:
        """When it runs for a business date, which is on the day after, whatever its start and end."""
        return sorted({self._instant(wall) for wall in self._wall_clock(day + DAY)})

    def planned(self, day: date) -> list[datetime]:
        return self.times(day) if self.covers(day) else []

    def after(self, moment: datetime) -> Iterator[Planned]:
        first = max(moment.astimezone(self.zone).date() - 2 * DAY, self.schedule.start or date.min)
        for day in takewhile(self.covers, () if self.schedule.on_data else self._days_from(first)):
            yield from (Planned(run_at, day) for run_at in self.times(day) if run_at > moment)

    def verdict(
        self, day: date, values: Mapping[str, str] | None = None, defaults: Mapping[str, str] | None = None
    ) -> Verdict:
        """`values` and `defaults` are those of the cross-node parameters, once they are known."""
        if self.schedule.type is not RunType.NORMAL:
            return Verdict(self.schedule.type)
        for condition in self.schedule.conditions:
            if values is None and parameters_in_test(condition.when):
                return Verdict(RunType.NORMAL, condition, is_open=True)
            try:
                if matches(condition, day, self.find_calendar, values or {}, defaults or {}):
                    return Verdict(condition.type, condition)
            except UserError as error:
                return Verdict(
                    RunType.NORMAL, condition, f"The condition “{condition.name}” cannot be tested. {error}"
                )
        return Verdict(RunType.NORMAL)

    def _days_from(self, first: date) -> Iterator[date]:
        return takewhile(lambda day: day.year < date.max.year, (first + n * DAY for n in count()))

    def _wall_clock(self, run_date: date) -> Iterator[datetime]:
        schedule, midnight = self.schedule, datetime.combine(run_date, time())
        if schedule.cron:
            yield from takewhile(
                lambda wall: wall < midnight + DAY, CronSim(schedule.cron, midnight - MINUTE)
            )
        elif not schedule.on_data and self._runs_on(run_date):
            first = datetime.combine(run_date, time.fromisoformat(schedule.at or "00:00"))
            step = schedule.every.step * MINUTE if schedule.every else DAY
            yield from takewhile(lambda wall: wall < midnight + DAY, (first + n * step for n in count()))

    def _runs_on(self, run_date: date) -> bool:
        """A month that lacks a chosen day, such as the 31st, runs on its last."""
        schedule, is_last = self.schedule, (run_date + DAY).day == 1
        if schedule.days:
            return any(
                day == run_date.day or (is_last and (day == "last" or day > run_date.day))
                for day in schedule.days
            )
        return not schedule.weekdays or run_date.isoweekday() in schedule.weekdays

    def _instant(self, wall: datetime) -> datetime:
        """A time that the clock skips comes as soon as it has passed, and a repeated one the first time."""
        while (instant := wall.replace(tzinfo=self.zone).astimezone(UTC)).astimezone(self.zone).replace(
            tzinfo=None
        ) != wall:
            wall += MINUTE
        return instant
