"""The checks that a definition passes before it comes into force, in order."""

from collections.abc import Callable

from django.utils.translation import gettext_noop

from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.submission import (
    configuration,
    dependencies,
    objects,
    permissions,
    standards,
    syntax,
    variables,
)
from scheduling.submission.report import Report
from scheduling.submission.running import CheckFailed, report_of
from scheduling.submission.subject import Submission
from workbench.projects.models import User

# Each may take it that those before it have passed.
CHECKS: dict[str, Callable[[Submission], Report]] = {
    gettext_noop("Configuration Check"): configuration.check,
    gettext_noop("Parameter Settings"): variables.check,
    gettext_noop("Syntax Check"): syntax.check,
    gettext_noop("Object Check"): objects.check,
    gettext_noop("Permission Check"): permissions.check,
    gettext_noop("Standard Check"): standards.check,
    gettext_noop("Dependency Check"): dependencies.check,
}


def run_checks(user: User, job: Job, definition: JobDefinition) -> Submission:
    """Raises `CheckFailed` for the first that fails."""
    subject = Submission(user, job, definition)
    for name, check in CHECKS.items():
        report = report_of(check, subject)
        if report.blocking:
            raise CheckFailed(name, report.blocking)
        subject.warnings.extend((name, finding) for finding in report.warnings)
    return subject
