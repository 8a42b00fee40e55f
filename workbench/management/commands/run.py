from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from scheduling import actions, runs
from scheduling.foreground import work_through
from scheduling.models import Job, Run
from scheduling.usage import Usage, engine_of, why_that_engine
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.management.base import UserCommand, full_name, interruptible, iso_date
from workbench.projects import access
from workbench.projects.models import User

FORCE = "A later date's rows were left as they are. Add --force to write over them."


def parameter(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise ArgumentTypeError(f"“{text}” is not NAME=VALUE, such as floor=500.")
    return name, value


def unused(given: Iterable[str], jobs: Iterable[Job]) -> list[str]:
    used = {name for job in jobs for name in runs.parameters_of(job)}
    return [f"--param: no job here uses ${{{name}}}." for name in given if name not in used]


class Command(UserCommand):
    help = "Runs one job for a business date, in the foreground. It is recorded like any run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")
        parser.add_argument("--date", type=iso_date, metavar="YYYY-MM-DD", help="default: yesterday")
        parser.add_argument("--param", action="append", default=[], type=parameter, metavar="K=V")
        parser.add_argument(
            "--engine", choices=list(map(str, Engine)), help="default: chosen for the work's size"
        )
        parser.add_argument("--force", action="store_true", help="write even over a later date's rows")

    def act(self, user: User, /, **options: Any) -> None:
        job = access.find(Job.objects.all(), user, *options["name"])
        day = options["date"] or job.project.yesterday()
        engine = Engine(options["engine"]) if options["engine"] else None
        order = runs.RunOrder(day, engine, dict(options["param"]), options["force"])
        for warning in unused(order.parameters, [job]):
            self.say(warning)
        for planned_at in runs.planned_times(job, day):
            self._execute(user, job, order, planned_at)

    def _execute(self, user: User, job: Job, order: runs.RunOrder, planned_at: datetime | None) -> None:
        run = runs.create_run(user, job, order, planned_at, foreground=True)
        with interruptible(lambda: actions.cancel(user, run)):
            work_through(
                Run.objects.filter(Q(pk=run.pk) | Q(parent=run)),
                echo=self.say if runs.may_read_log(user, run) else None,
            )
        run.refresh_from_db()
        for each in (run, *run.children.order_by("pk")):
            if runs.may_read_log(user, each):
                self._show_usage(each)
        if run.state not in (Run.State.SUCCEEDED, Run.State.SUPERSEDED):
            raise UserError(runs.outcome(user, run))
        self.say(runs.outcome(user, run))
        if not run.is_done:
            self.say(FORCE)

    def _show_usage(self, run: Run) -> None:
        if not (usage := Usage.of(run)).steps:
            return
        self.say(f"\nNode “{run.node}”" if run.node else "")
        if engine := engine_of(run):
            self.say(f"Engine: {engine}. {why_that_engine(run)}")
        numbers = (Column(header, justify="right") for header in ("Rows", "Time", "Peak memory"))
        table = Table("Step", *numbers, box=None, pad_edge=False)
        for step in usage.steps:
            rows = "" if step.rows is None else f"{step.rows:,}"
            table.add_row(Text(step.title), rows, step.time, step.memory)
        with (console := Console(color_system=None)).capture() as drawn:
            console.print(table)
        self.say(drawn.get() + "\n")
