"""Output names are free, upstream jobs exist, and no job depends, however indirectly, on itself."""

from collections.abc import Iterator

from django.utils.translation import gettext

from scheduling import jobs
from scheduling.dependencies import find_upstream, loop_in_words, loop_through, upstreams_for
from scheduling.lineage import name_for
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Place, UserError
from workbench.projects import codes


def check(subject: Submission) -> Report:
    uses = [*subject.outputs, *subject.job.kind.targets(subject.definition)]
    written = ", ".join(dict.fromkeys(use.reference for use in uses)) or gettext("It writes no table")
    lines = [
        upstream_line(subject),
        Line([gettext("Output configuration"), written], list(_outputs(subject))),
    ]
    return Report([gettext("Check item"), gettext("Found")], lines)


def upstream_line(subject: Submission) -> Line:
    if (findings := list(_stated(subject))) or subject.missing:
        return Line([gettext("Dependency configuration"), ""], findings)
    names = [name_for(subject.user, each.upstream) for each in subject.dependencies if each.enabled]
    found = (
        gettext("It waits for {names}").format(names=", ".join(names))
        if names
        else gettext("It waits for no other job")
    )
    return Line([gettext("Dependency configuration"), found], list(_loops(subject)))


def _outputs(subject: Submission) -> Iterator[Finding]:
    for use in subject.outputs:
        try:
            codes.check_free(subject.job.project, use.reference, jobs.holder(subject.definition))
        except UserError as error:
            yield use.finding(str(error))
        if use.reference == subject.job.code and use.place != ("code",):
            yield use.finding(
                gettext("“{reference}” is the code of this job itself. Choose another.").format(
                    reference=use.reference
                )
            )


def _stated(subject: Submission) -> Iterator[Finding]:
    seen = set()
    for at, depends in enumerate(subject.definition.depends):
        try:
            if (upstream := find_upstream(subject.user, subject.job, depends.job)) in seen:
                raise UserError(gettext("{upstream} is listed twice.").format(upstream=upstream))
            seen.add(upstream)
            upstreams_for(subject.user, subject.job, depends)
        except UserError as error:
            yield Finding(("depends", at, "job"), str(error))


def _loops(subject: Submission) -> Iterator[Finding]:
    for dependency in subject.dependencies:
        if path := loop_through(subject.job, dependency):
            place: Place = subject.inputs[0].place if dependency.automatic else ("depends",)
            yield Finding(place, loop_in_words(subject.user, path))
