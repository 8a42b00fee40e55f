"""Required properties, the length of the code, and the Operations Configuration."""

from collections.abc import Iterator, Mapping

from django.conf import settings
from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from scheduling.code import CODE_LENGTH, too_long
from scheduling.day_conditions import check_conditions
from scheduling.definitions import OPERATIONS_KEYS, JobDefinition
from scheduling.passing import senders
from scheduling.submission import alerts, limits
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, UserError


def check(subject: Submission) -> Report:
    # What is past a limit is not looked into.
    lines = [*_lengths(subject), Line([gettext("Condition nesting"), ""], list(limits.check(subject)))]
    lines += subject.job.kind.configuration(subject)
    if not any(line.verdict.stops for line in lines):
        lines.insert(0, Line([gettext("Required properties"), ""], [*_properties(subject), *_owner(subject)]))
        lines.append(
            Line([gettext("Schedule and alerts"), ""], [*_operations(subject), *alerts.check(subject)])
        )
    return Report([gettext("Check item"), gettext("Found")], lines)


def _lengths(subject: Submission) -> Iterator[Line]:
    for code in subject.code:
        findings = [Finding(code.place, too_long(code.text))] * (len(code.text) > CODE_LENGTH)
        yield Line(
            [
                gettext("Code length"),
                gettext("{count:,} of {code_length:,} characters").format(
                    count=len(code.text), code_length=CODE_LENGTH
                ),
            ],
            findings,
        )


def _properties(subject: Submission) -> list[Finding]:
    """What is wrong inside the code is for later checks."""
    return [finding for finding in subject.faults if not subject.is_in_code(finding)]


def _owner(subject: Submission) -> Iterator[Finding]:
    try:
        _ = subject.owner
    except UserError as error:
        yield Finding(("owner",), str(error))


def _operations(subject: Submission) -> Iterator[Finding]:
    kind, definition = subject.job.kind, subject.definition
    if not kind.has_runs(definition.dump()):
        for key in definition.dump().keys() & set(OPERATIONS_KEYS):
            cause = (
                gettext("It never runs")
                if kind.is_part
                else gettext("It has its result as soon as what it reads has")
            )
            yield Finding((key,), gettext("{cause}: leave this out.").format(cause=cause))
    yield from check_on_site(definition, senders.defaults(definition))


def check_on_site(definition: JobDefinition, received: Mapping[str, str] | None = None) -> Iterator[Finding]:
    """Against the site's calendars and limits, whatever the kind."""
    if definition.schedule:
        findings = check_conditions(definition.schedule, find_calendar, received)
        yield from (finding.under("schedule") for finding in findings)
    if (definition.running.timeout or 0) > settings.RUN_SECONDS:
        yield Finding(
            ("running", "timeout"),
            gettext("A run takes at most {run_seconds:,} seconds on this site.").format(
                run_seconds=settings.RUN_SECONDS
            ),
        )
