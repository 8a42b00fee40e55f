"""Everything that the definition names exists."""

from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    lines = [Line([use.reference, "Job"], [finding]) for use, finding in subject.missing]
    lines.append(Line(["Fields", "Field"], [each for each in subject.faults if subject.is_in_code(each)]))
    return Report(["Object name", "Object type"], lines)
