"""What publishing settles about the rows and fields that a job's runs read."""

from functools import reduce
from operator import and_

from scheduling.models import Link
from scheduling.submission.subject import Submission
from workbench.catalog import reading
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import Limits


def admit_runner(subject: Submission) -> list[str]:
    """The Permission Check has passed, so the submitter may grant whatever the runner lacks."""
    notes = []
    for source in set(subject.sources.values()):
        for reader in subject.readers_of(source):
            if (limits := access.limits_on(reader, source)) is None:
                access.grant(subject.user, source, reader, Action.READ)
                notes.append(f"{reader} gets a grant to read {source}, without which this cannot run.")
            elif limits.rows:
                notes.append(f"{reader} may read only some rows of {source}, so its runs read only those.")
    return notes


def record_limits(subject: Submission) -> None:
    """Runs are held to the submitter's fields, even if the table gains more, and fail on other rows."""
    for source in set(subject.sources.values()):
        if access.has_limits(source):
            runs = reduce(and_, (reading.limits_for(reader, source) for reader in subject.readers_of(source)))
            limits = Limits(reading.limits_for(subject.user, source).columns, runs.rows)
            Link.objects.filter(job=subject.job, dataset=source, writes=False).update(limits=limits.dump())
