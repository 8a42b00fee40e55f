"""What must be in order before the checks are even started."""

from scheduling.submission import dependencies, passing, variables
from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    upstream, values = dependencies.upstream_line(subject), variables.check(subject)
    passed = passing.line(subject)
    own = [line.cells[0] for line in values.lines if line.cells[1] != passing.TYPE]
    lines = [
        Line(["Scheduling Dependencies", upstream.cells[1]], upstream.findings),
        Line(
            ["Runtime Parameters", ", ".join(own) or "It uses none"],
            [each for each in values.blocking if each not in passed.findings],
        ),
        passed,
    ]
    return Report(["Pre-check", "Found"], lines)
