"""Cross-node parameters: those that a job passes on, and those that it receives."""

from collections.abc import Iterator

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.lineage import name_for
from scheduling.models import Job
from scheduling.passing import senders
from scheduling.submission.report import Line
from scheduling.submission.subject import Submission
from workbench.catalog.restriction import check_keeper
from workbench.engine.errors import Finding, UserError
from workbench.projects import access
from workbench.projects.access import Action

TYPE = _("Cross-node")


def line(subject: Submission) -> Line:
    definition = subject.definition
    passes, receives = ", ".join(subject.job.kind.passes(definition)), ", ".join(definition.receives)
    if passes and receives:
        said = gettext("It passes {passes} and receives {receives}")
    elif passes or receives:
        said = gettext("It passes {passes}") if passes else gettext("It receives {receives}")
    else:
        said = gettext("It passes and receives none")
    findings = [finding for each in lines(subject) for finding in each.findings]
    return Line([gettext("Cross-node Parameters"), said.format(passes=passes, receives=receives)], findings)


def lines(subject: Submission) -> Iterator[Line]:
    """For Parameter Settings."""
    received: dict[str, list[Job]] = {}
    for name, sender in senders.of(subject.definition):
        received.setdefault(name, []).append(sender)
    for name, jobs in received.items():
        names = gettext(" and ").join(name_for(subject.user, job) for job in jobs)
        findings = [Finding((), message) for message in _objections(subject, name, jobs, names)]
        default = (
            ""
            if findings
            else gettext(", or else {default}").format(
                default=senders.passed_by(jobs[0])[name] or gettext("empty")
            )
        )
        yield Line(
            [f"${{{name}}}", TYPE, gettext("From {names}{default}").format(names=names, default=default)],
            findings,
        )
    for name, default in subject.job.kind.passes(subject.definition).items():
        yield Line(
            [
                name,
                TYPE,
                gettext("Passed to its direct descendants; by default {default}").format(
                    default=default or gettext("empty")
                ),
            ]
        )


def _objections(subject: Submission, name: str, jobs: list[Job], names: str) -> Iterator[str]:
    if len(jobs) > 1:
        yield gettext(
            "${{{name}}} is passed by {names}. Rename it in one of them, or turn a dependency off."
        ).format(name=name, names=names)
        return
    sources = senders.sources_behind(jobs[0])
    for source in sorted(sources, key=str):
        for user in dict.fromkeys([subject.user, *subject.readers_of(source)]):
            if not access.can(user, Action.READ, source):
                what = source if access.can(subject.user, Action.VIEW, source) else gettext("a dataset")
                yield (
                    gettext(
                        "${{{name}}} is made from {what}, which {names} reads and {user} may not. "
                        "Ask its owner for the “read” permission."
                    ).format(name=name, what=what, names=names, user=user)
                )
                return
    try:
        for table in () if subject.missing else subject.targets:
            check_keeper(subject.owner, table, sources)
    except UserError as error:
        yield gettext("${{{name}}} is data. {error}").format(name=name, error=error)
