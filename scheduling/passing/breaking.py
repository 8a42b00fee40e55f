"""The descendants that a change to a job's cross-node parameters would break."""

from collections.abc import Iterator

from scheduling.calendars.finding import find_calendar
from scheduling.day_conditions import check_conditions
from scheduling.lineage import name_for
from scheduling.models import Job
from scheduling.outputs import Breakage
from scheduling.passing import senders
from workbench.projects.models import User


def broken_by(user: User, sender: Job) -> Iterator[Breakage]:
    passed = senders.passed_by(sender)
    for job, names in senders.receivers(sender).items():
        definition = job.shown.definition
        if gone := [name for name in names if name not in passed]:
            cause = f"It uses ${{{gone[0]}}}, which would no longer be passed."
        elif not job.dependencies.filter(upstream=sender, enabled=True).exists():
            cause = f"It uses ${{{names[0]}}}, and would no longer depend on {sender}."
        elif definition.schedule and any(
            check_conditions(definition.schedule, find_calendar, senders.defaults(definition))
        ):
            cause = "Its schedule conditions do not fit the parameters' new defaults."
        else:
            continue
        yield Breakage(name_for(user, job), cause, "Change that job first.")
