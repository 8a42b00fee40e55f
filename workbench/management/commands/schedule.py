import csv
from argparse import ArgumentParser
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from django.conf import settings

from scheduling.day_conditions import tested_parameters
from scheduling.models import Job
from scheduling.timetable import Timetable
from workbench.engine.errors import UserError
from workbench.management.base import UserCommand, add_range, full_name
from workbench.projects import access
from workbench.projects.models import User


class Command(UserCommand):
    help = "Prints, as CSV, the runs that a job's published schedule plans for a range of business dates."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")
        add_range(parser)

    def act(self, user: User, /, **options: Any) -> None:
        job = access.find(Job.objects.all(), user, *options["name"])
        first, count = options["first"], (options["last"] - options["first"]).days + 1
        most = 10 * settings.BACKFILL_DATES
        if not 1 <= count <= most:
            raise UserError(f"--from {first} --to {options['last']} must span 1 to {most:,} dates.")
        timetable = job.timetable
        lines = list(_lines(timetable, first, count)) if timetable else []
        csv.writer(self.stdout, lineterminator="\n").writerows([("business_date", "run_at", "type"), *lines])
        if timetable is None or timetable.schedule.on_data:
            self.say(f"{job} has no planned times.")
        elif names := ", ".join(tested_parameters(timetable.schedule)):
            self.say(f"Whether a normal run works depends on what its upstream run passes as {names}.")


def _lines(timetable: Timetable, first: date, count: int) -> Iterator[tuple[date, str, str]]:
    for day in (first + timedelta(n) for n in range(count)):
        if times := timetable.planned(day):
            if (verdict := timetable.verdict(day)).error:
                raise UserError(verdict.error)
            yield from ((day, at.astimezone(timetable.zone).isoformat(), verdict.type) for at in times)
