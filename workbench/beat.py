from typing import Any

from celery.beat import ScheduleEntry, Scheduler


class InlineScheduler(Scheduler):
    """Runs the periodic tasks in beat itself. They are short, and must go on while every worker is busy."""

    def apply_async(
        self, entry: ScheduleEntry, producer: Any = None, advance: bool = True, **options: Any
    ) -> Any:
        return self.app.tasks[(self.reserve(entry) if advance else entry).task].apply()
