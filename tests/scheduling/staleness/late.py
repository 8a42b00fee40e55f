"""A source with a row on each of the first twelve days of March, and a worker's and beat's work, by hand."""

from datetime import date

from scheduling.attempts import Attempt
from scheduling.models import Run
from scheduling.staleness import watching
from scheduling.staleness.models import Mark
from tests.workshop import SPEND, activity, canvas, tag

ROWS = [(1, day, 10) for day in range(1, 13)]


def march(day):
    return date(2024, 3, day)


def load(shop, rows=ROWS, **order):
    lines = (f"{customer},{march(day)},{amount}\n" for customer, day, amount in rows)
    return shop.load("customer,day,amount\n" + "".join(lines), **order)


def append(shop, *days):
    load(shop, [(1, day, 1) for day in days], mode="append")


def build(shop, days=(4, 6, 8, 10), **changes):
    """Each result covers three days."""
    load(shop)
    shop.publish(activity(metrics=[SPEND | {"window": 3}], **changes))
    return [shop.run(day=march(day)) for day in days]


def build_layers(shop, **changes):
    """A canvas reads the tag of the result for the 10th."""
    build(shop, (4, 10), **changes)
    shop.publish(tag())
    shop.publish(canvas(source="spend", into="report", **changes))
    shop.run("clean")


def stale():
    watching.examine(watching.position().turn)
    return {(mark.run.job.code, mark.run.business_date.day) for mark in Mark.objects.standing()}


def stale_days():
    return sorted(day for _, day in stale())


def work():
    """Executes what is queued until nothing is. Returns it in order."""
    done = []
    while run := Run.objects.filter(state=Run.State.QUEUED).order_by("-pk").first():
        Attempt.claim(run.pk).execute()
        done.append((run.job.code, run.business_date.day))
    return done
