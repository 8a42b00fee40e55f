from argparse import ArgumentParser
from typing import Any

from scheduling import backfills, runs
from scheduling.foreground import work_through
from scheduling.models import Backfill, Job, Run
from workbench.engine.errors import Invalid, UserError
from workbench.management.base import UserCommand, add_range, full_name, interruptible
from workbench.management.commands.run import FORCE, parameter, unused
from workbench.projects import access
from workbench.projects.models import User

State = Run.State


class Command(UserCommand):
    help = "Runs a job for a range of business dates, in dependency order, in the foreground."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", type=full_name, help="project.code")
        add_range(parser)
        parser.add_argument("--downstream", action="store_true", help="add every job that depends on it")
        parser.add_argument("--param", action="append", default=[], type=parameter, metavar="K=V")
        parser.add_argument("--force", action="store_true", help="write even over a later date's rows")

    def act(self, user: User, /, **options: Any) -> None:
        job = access.find(Job.objects.all(), user, *options["name"])
        given = dict(options["param"])
        try:
            steps = backfills.plan(user, job, options["first"], options["last"], options["downstream"], given)
        except Invalid as invalid:
            finding = invalid.findings[0]
            raise UserError(
                f"{'--from' if finding.place == ('first',) else '--to'}: {finding.message}"
            ) from None
        for warning in unused(given, {step.job for step in steps}):
            self.say(warning)
        backfill = backfills.start(
            user, steps, Backfill.Purpose.BACKFILL, insist=options["force"], foreground=True
        )
        with interruptible(lambda: backfills.cancel(user, backfill)):
            work_through(backfill.runs.all(), lambda run: self.say(runs.outcome(user, run)))
        if backfill.steps.filter(backfills.GAVE_WAY).exists():
            self.say(FORCE)
        undone = backfill.steps.exclude(state__in=(State.SUCCEEDED, State.SUPERSEDED)).order_by("pk")
        if undone:
            causes = "\n".join(runs.outcome(user, run) for run in undone[:20])
            raise UserError(f"{len(undone):,} of {len(steps):,} runs did not succeed.\n{causes}")
        self.say(f"All {len(steps):,} runs are done.")
