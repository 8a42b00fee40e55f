"""Cross-node parameters: those that a job passes on, and those that it receives."""

from collections.abc import Iterator

from scheduling.lineage import name_for
from scheduling.models import Job
from scheduling.passing import senders
from scheduling.submission.report import Line
from scheduling.submission.subject import Submission
from workbench.catalog.restriction import check_keeper
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.access import Action

TYPE = "Cross-node"


def line(subject: Submission) -> Line:
    definition = subject.definition
    names = {"passes": list(subject.job.kind.passes(definition)), "receives": list(definition.receives)}
    said = " and ".join(f"{verb} {', '.join(each)}" for verb, each in names.items() if each)
    findings = [finding for each in lines(subject) for finding in each.findings]
    return Line(["Cross-node Parameters", f"It {said or 'passes and receives none'}"], findings)


def lines(subject: Submission) -> Iterator[Line]:
    """For Parameter Settings."""
    received: dict[str, list[Job]] = {}
    for name, sender in senders.of(subject.definition):
        received.setdefault(name, []).append(sender)
    for name, jobs in received.items():
        names = " and ".join(name_for(subject.user, job) for job in jobs)
        findings = [Finding((), message) for message in _objections(subject, name, jobs, names)]
        default = "" if findings else f", or else {senders.passed_by(jobs[0])[name] or 'empty'}"
        yield Line([f"${{{name}}}", TYPE, f"From {names}{default}"], findings)
    for name, default in subject.job.kind.passes(subject.definition).items():
        yield Line([name, TYPE, f"Passed to its direct descendants; by default {default or 'empty'}"])


def _objections(subject: Submission, name: str, jobs: list[Job], names: str) -> Iterator[str]:
    if len(jobs) > 1:
        yield f"${{{name}}} is passed by {names}. Rename it in one of them, or turn a dependency off."
        return
    sources = senders.sources_behind(jobs[0])
    for source in sorted(sources, key=str):
        for user in dict.fromkeys([subject.user, *subject.readers_of(source)]):
            if not access.can(user, Action.READ, source):
                what = source if access.can(subject.user, Action.VIEW, source) else "a dataset"
                yield (
                    f"${{{name}}} is made from {what}, which {names} reads and {user} may not. "
                    "Ask its owner for the “read” permission."
                )
                return
    try:
        for table in () if subject.missing else subject.targets:
            check_keeper(subject.owner, table, sources)
    except UserError as error:
        yield f"${{{name}}} is data. {error}"
