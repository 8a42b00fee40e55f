"""The SQL keeps to the project's coding standards."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.code import Code
from scheduling.kinds import Sources
from scheduling.standards.levels import all_standards
from scheduling.standards.standard import Level, Standard
from scheduling.submission.report import Line, Report, Verdict
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding
from workbench.projects.models import Project

if TYPE_CHECKING:
    from scheduling.standards.scans import Scan

_SEVERITY = {Level.WARNING: Verdict.WARNING, Level.BLOCKING: Verdict.FAILED}
_EFFECT = {Level.WARNING: _("Warns"), Level.BLOCKING: _("Blocks")}


def check(subject: Submission) -> Report:
    if not subject.code:
        return Report([], [], gettext("It has no SQL."))
    return report_on(subject.code, subject.sources, subject.job.project)


def report_on(codes: Sequence[Code], sources: Sources, project: Project) -> Report:
    """Of code that has no faults. Standards that are off are not listed."""
    from scheduling.standards.scans import Scan  # SQLGlot is slow to import.

    scans = [(code, query.start, Scan(query, sources)) for code in codes for query in code.queries()]
    lines = [
        Line(
            [each.title, _EFFECT[level]], [f for at in scans for f in _findings(each, *at)], _SEVERITY[level]
        )
        for each in all_standards()
        if (level := each.level_in(project)) != Level.OFF
    ]
    return Report(
        [gettext("Standard"), gettext("If it is broken")],
        lines,
        gettext("The project has turned all standards off."),
    )


def _findings(standard: Standard, code: Code, offset: int, scan: "Scan") -> Iterator[Finding]:
    for message, (start, end) in sorted(standard.find(scan), key=lambda breach: breach[1]):
        yield code.finding(f"{message} {standard.mend}", (offset + start, offset + end))
