"""Nobody gains data by submitting a job: they must be able to do all that its runs will do."""

from collections.abc import Iterator

from scheduling.kinds import Use
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Place
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Asset, User


def check(subject: Submission) -> Report:
    return Report(["Object name"], [Line([str(subject.job)], list(_lacking(subject)))])


def _lacking(subject: Submission) -> Iterator[Finding]:
    user = subject.user
    yield from subject.job.kind.check_rights(subject)
    for use in subject.inputs:
        source = subject.sources[use.reference]
        yield from _need(user, Action.READ, source, use)
        if not access.can(user, Action.OWN, source):
            for reader in subject.readers_of(source):
                yield from _need(reader, Action.READ, source, use)
    job, named = subject.job, [use.reference for use in subject.outputs]
    # An output that it once had, or that a deleted job of its name had, is taken over with its old rows.
    outputs = {*job.own_outputs(), *job.project.datasets.filter(code__in=named, retired=True)}
    for dataset in outputs:
        yield from _need(user, Action.WRITE, dataset, ())
        if dataset.owner != subject.owner:
            yield from _need(user, Action.OWN, dataset, ("owner",))
    for use in job.kind.targets(subject.definition):
        if use.reference in subject.sources:
            yield from _need(user, Action.WRITE, subject.sources[use.reference], use)
    if job.published and subject.owner != job.owner:
        yield from _need(user, Action.OWN, job, ("owner",))


def _need(user: User, action: Action, asset: Asset, at: Use | Place) -> Iterator[Finding]:
    try:
        access.require(user, action, asset)
    except access.Forbidden as error:
        yield at.finding(str(error)) if isinstance(at, Use) else Finding(at, str(error))
