from django.utils.translation import gettext, ngettext, pgettext

from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission


def check(subject: Submission) -> Report:
    counted = ((len(code.text.splitlines()), code) for code in subject.code)
    lines = (
        Line([ngettext("{count:,} line", "{count:,} lines", count).format(count=count)], code.faults())
        for count, code in counted
    )
    return Report([pgettext("source", "Code")], lines, gettext("It has no SQL."))
