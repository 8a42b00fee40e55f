"""What publishing settles about the rows and fields that a job's runs read."""

from contextlib import suppress

from django.utils.translation import gettext

from scheduling.models import Job, Link
from scheduling.submission.subject import Submission
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.limits import Limits
from workbench.projects.models import User


def admit_runner(subject: Submission) -> list[str]:
    """The Permission Check has passed, so the submitter may grant whatever the runner lacks."""
    notes = []
    for source in set(subject.sources.values()):
        for reader in subject.readers_of(source):
            if (limits := access.limits_on(reader, source)) is None:
                access.grant(subject.user, source, reader, Action.READ)
                notes.append(
                    gettext("{reader} gets a grant to read {source}, without which this cannot run.").format(
                        reader=reader, source=source
                    )
                )
            elif limits.rows:
                notes.append(
                    gettext(
                        "{reader} may read only some rows of {source}, so its runs read only those."
                    ).format(reader=reader, source=source)
                )
    return notes


def admit_to_targets(subject: Submission) -> list[str]:
    """Likewise for the tables that it writes but does not own."""
    runner, notes = subject.job.runner, []
    for table in (each for each in subject.targets if not access.can(runner, Action.WRITE, each)):
        access.grant(subject.user, table, runner, Action.WRITE)
        said = gettext("{runner} gets a grant to write {table}, without which this cannot run.")
        notes.append(said.format(runner=runner, table=table))
    return notes


def record_limits(subject: Submission) -> None:
    """Runs are held to the submitter's fields, even if the table gains more, and fail on other rows."""
    for source in set(subject.sources.values()):
        if access.has_limits(source):
            rows = _rows_read(subject.runner, subject.owner, source)
            limits = Limits(reading.limits_for(subject.user, source).columns, rows)
            Link.objects.filter(job=subject.job, dataset=source, writes=False).update(limits=limits.dump())


def rows_have_changed(job: Job) -> bool:
    """If so, its runs fail until it is submitted again."""
    for link in job.links.filter(writes=False).select_related("dataset"):
        agreed = Limits.parse(link.limits).rows
        with suppress(access.Forbidden):
            may_differ = agreed or access.has_limits(link.dataset)
            if may_differ and _rows_read(job.runner, job.owner, link.dataset) != agreed:
                return True
    return False


def grants_have_changed(job: Job) -> bool:
    """If so, submitting it again gives back a grant that was revoked, or accepts other rows."""
    for link in job.links.filter(declares=False).select_related("dataset"):
        if not access.can(
            job.runner, Action.WRITE if link.writes else Action.READ, link.dataset, in_part=True
        ):
            return True
    return rows_have_changed(job)


def _rows_read(runner: User, owner: User, source: Dataset) -> frozenset[str]:
    return (reading.limits_for(runner, source) & reading.vouched(owner, source)).rows
