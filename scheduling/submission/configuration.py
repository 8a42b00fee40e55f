"""The kind's own rules, and those of its Operations Configuration."""

from collections.abc import Iterator

from django.conf import settings

from scheduling.calendars.finding import find_calendar
from scheduling.day_conditions import check_conditions
from scheduling.definitions import OPERATIONS_KEYS, JobDefinition
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding


def check(subject: Submission) -> list[Finding]:
    job = subject.job
    return [*job.kind.check(subject.definition, job.project, subject.sources), *_operations(subject)]


def _operations(subject: Submission) -> Iterator[Finding]:
    kind, definition = subject.job.kind, subject.definition
    if not kind.computes:
        for key in definition.dump().keys() & set(OPERATIONS_KEYS):
            yield Finding((key,), "It has its result as soon as what it reads has: leave this out.")
    yield from check_on_site(definition)
    if definition.schedule and (unset := kind.parameters(definition)):
        message = f"A scheduled run has no value for ${{{unset[0]}}}. Give it one, or make the job manual."
        yield Finding(("schedule",), message)


def check_on_site(definition: JobDefinition) -> Iterator[Finding]:
    """Against the site's calendars and limits, whatever the kind."""
    if definition.schedule:
        yield from (
            finding.under("schedule") for finding in check_conditions(definition.schedule, find_calendar)
        )
    if (definition.running.timeout or 0) > settings.RUN_SECONDS:
        yield Finding(
            ("running", "timeout"), f"A run takes at most {settings.RUN_SECONDS:,} seconds on this site."
        )
