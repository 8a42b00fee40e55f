"""Everything that the definition names exists."""

from collections.abc import Iterator

from scheduling.models import Job
from scheduling.submission.subject import Submission
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import Finding, UserError
from workbench.projects import access


def check(subject: Submission) -> Iterator[Finding]:
    for use in subject.job.kind.uses(subject.definition):
        try:
            used = access.find(Job.objects.all(), subject.user, subject.job.project.code, use.reference)
            if used.published is None:
                raise UserError(f"{used} has only a draft. Publish it first.")
        except UserError as error:
            yield Finding(use.place, str(error))
            return
    for use in subject.inputs:
        try:
            find_dataset(subject.user, subject.job.project, use.reference)
        except UserError as error:
            yield use.finding(str(error))
    try:
        _ = subject.owner
    except UserError as error:
        yield Finding(("owner",), str(error))
