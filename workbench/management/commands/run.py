import signal
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.db import transaction

from scheduling import runs
from scheduling.attempts import Attempt
from scheduling.models import Job, Run
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.management.base import UserCommand, full_name, iso_date
from workbench.projects import access
from workbench.projects.models import User


def parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise ArgumentTypeError(f"“{text}” is not NAME=VALUE, such as floor=500.")
    return name, value


class Command(UserCommand):
    help = "Runs one job for a business date, in the foreground. It is recorded like any run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")
        parser.add_argument("--date", type=iso_date, metavar="YYYY-MM-DD", help="default: yesterday")
        parser.add_argument("--param", action="append", default=[], type=parameter, metavar="K=V")
        parser.add_argument("--engine", choices=list(map(str, Engine)), default=Engine.PANDAS)
        parser.add_argument("--force", action="store_true", help="write even over a later date's rows")

    def act(self, user: User, /, **options: Any) -> None:
        job = access.find(Job.objects.all(), user, *options["name"])
        day = options["date"] or job.project.yesterday()
        order = runs.RunOrder(day, Engine(options["engine"]), dict(options["param"]), options["force"])
        # Claimed before any worker can see it.
        with transaction.atomic():
            run = runs.create_run(user, job, order)
            may_read = runs.may_read_log(user, run)
            attempt = Attempt.claim(run.pk, echo=self.say if may_read else None)
        assert attempt is not None
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            attempt.execute()
        except KeyboardInterrupt:
            runs.cancel_run(user, run)
            raise
        finally:
            signal.signal(signal.SIGTERM, previous)
        run.refresh_from_db()
        if run.state not in (Run.State.SUCCEEDED, Run.State.SUPERSEDED):
            cause = run.error if may_read else "Its cause is shown only to those who may read its inputs."
            raise UserError(f"{run} {run.state}. {cause}".strip())
        self.say(f"{run} {run.state}.")
