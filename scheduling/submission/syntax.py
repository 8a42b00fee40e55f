from django.template.defaultfilters import pluralize

from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    counted = ((len(code.text.splitlines()), code) for code in subject.code)
    lines = (Line([f"{count:,} line{pluralize(count)}"], code.faults()) for count, code in counted)
    return Report(["Code"], lines, "It has no SQL.")
