"""Everything that the definition names exists."""

from collections.abc import Iterator

from scheduling.submission.subject import Submission
from workbench.catalog.reading import find_dataset
from workbench.engine.errors import Finding, UserError


def check(subject: Submission) -> Iterator[Finding]:
    for use in subject.inputs:
        try:
            find_dataset(subject.user, subject.job.project, use.reference)
        except UserError as error:
            yield Finding(use.place, str(error))
    try:
        _ = subject.owner
    except UserError as error:
        yield Finding(("owner",), str(error))
