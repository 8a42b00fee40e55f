"""The descendants that a change to a job's cross-node parameters would break."""

from collections.abc import Iterator

from django.utils.translation import gettext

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
            cause = gettext("It uses ${{{gone}}}, which would no longer be passed.").format(gone=gone[0])
        elif not job.dependencies.filter(upstream=sender, enabled=True).exists():
            cause = gettext("It uses ${{{names}}}, and would no longer depend on {sender}.").format(
                names=names[0], sender=sender
            )
        elif definition.schedule and any(
            check_conditions(definition.schedule, find_calendar, senders.defaults(definition))
        ):
            cause = gettext("Its schedule conditions do not fit the parameters' new defaults.")
        else:
            continue
        yield Breakage(name_for(user, job), cause, gettext("Change that job first."))
