"""What must be in order before the checks are even started."""

from django.utils.translation import gettext

from scheduling.submission import dependencies, passing, variables
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    upstream, values = dependencies.upstream_line(subject), variables.check(subject)
    passed = passing.line(subject)
    own = [line.cells[0] for line in values.lines if line.cells[1] != passing.TYPE]
    lines = [
        Line([gettext("Scheduling Dependencies"), upstream.cells[1]], upstream.findings),
        Line(
            [gettext("Runtime Parameters"), ", ".join(map(str, own)) or gettext("It uses none")],
            [each for each in values.blocking if each not in passed.findings],
        ),
        passed,
    ]
    return Report([gettext("Pre-check"), gettext("Found")], lines)
