"""The checks that a definition passes before it is published, in order."""

from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.submission import alerts, configuration, dependencies, limits, objects, permissions
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Invalid
from workbench.projects.models import User

# Each may take it that those before it have passed.
CHECKS = (
    ("Object Check", objects.check),
    ("Permission Check", permissions.check),
    ("Dependency Check", dependencies.check),
    ("Limit Check", limits.check),
    ("Configuration Check", configuration.check),
    ("Alert Check", alerts.check),
)


class CheckFailed(Invalid):
    def __init__(self, check: str, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.check = check


def run_checks(user: User, job: Job, definition: JobDefinition) -> Submission:
    subject = Submission(user, job, definition)
    for name, check in CHECKS:
        if findings := list(check(subject)):
            raise CheckFailed(name, findings)
    return subject
