from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    lines = (Line([f"{len(code.text.splitlines()):,} lines"], code.faults()) for code in subject.code)
    return Report(["Code"], lines, "It has no SQL.")
