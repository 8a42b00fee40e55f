"""Nobody gains data by submitting a job: they must be able to do all that its runs will do."""

from collections.abc import Iterator

from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Place
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Asset, User


def check(subject: Submission) -> Iterator[Finding]:
    user = subject.user
    for use in subject.inputs:
        source = subject.sources[use.reference]
        yield from _need(user, Action.READ, source, use.place)
        if not access.can(user, Action.OWN, source):
            yield from _need(subject.runner, Action.READ, source, use.place)
    outputs = list(subject.job.outputs())
    for dataset in outputs:
        yield from _need(user, Action.WRITE, dataset, ())
    if subject.owner != subject.job.owner:
        for asset in (subject.job, *outputs):
            yield from _need(user, Action.OWN, asset, ("owner",))


def _need(user: User, action: Action, asset: Asset, place: Place) -> Iterator[Finding]:
    try:
        access.require(user, action, asset)
    except access.Forbidden as error:
        yield Finding(place, str(error))
