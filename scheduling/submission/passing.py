"""Cross-node parameters: those that a job passes on, and those that it receives."""

from scheduling.submission.report import Line
from scheduling.submission.subject import Submission


def line(subject: Submission) -> Line:
    passed = ", ".join(subject.job.kind.passes(subject.definition))
    return Line(["Cross-node Parameters", f"It passes {passed}" if passed else "It passes and receives none"])
