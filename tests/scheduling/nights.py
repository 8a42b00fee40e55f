"""Beat and a worker, stepped by hand."""

from datetime import UTC, date, datetime

from scheduling.models import Run
from scheduling.tasks import execute_run, tick
from tests.workshop import activity

TOP = [{"name": "spend", "function": "max", "field": "spend"}]


def reader(code, source, **changes):
    """An offline dataset over another's results."""
    return activity(code=code, source=source, date=None, metrics=TOP, **changes)


def march(day):
    return date(2024, 3, day)


class Nights:
    def __init__(self, time_machine):
        self.time_machine = time_machine
        self.order = []

    def move_to(self, moment):
        self.time_machine.move_to(datetime.fromisoformat(f"2024-03-{moment}").replace(tzinfo=UTC))

    def tick(self, moment=None):
        if moment:
            self.move_to(moment)
        tick()

    def sent(self):
        return list(Run.objects.filter(state="queued", sent_at__isnull=False).order_by("sent_at", "pk"))

    def work(self):
        """With no tick between, so that only a run's own end can start the next."""
        while sent := self.sent():
            self.order.append((sent[0].job.code, sent[0].business_date.day))
            execute_run(sent[0].pk)

    def at(self, moment):
        self.tick(moment)
        self.work()

    @staticmethod
    def states(code):
        return [run.state for run in Run.objects.filter(job__code=code).order_by("pk")]

    @staticmethod
    def last(code):
        return Run.objects.filter(job__code=code).latest("pk")

    def log(self, code):
        return "\n".join(line.text for line in self.last(code).log.all())
