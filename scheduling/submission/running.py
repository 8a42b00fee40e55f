import logging
from collections.abc import Callable

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.submission.report import Line, Report
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding, Invalid, UserError

logger = logging.getLogger(__name__)

CRASHED = _("This check could not be completed, so it counts as failed. The server's log has the details.")


class CheckFailed(Invalid):
    def __init__(self, check: str, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.check = check


def report_of(check: Callable[[Submission], Report], subject: Submission) -> Report:
    try:
        return check(subject)
    except Invalid as invalid:
        findings = invalid.findings
    except UserError as error:
        findings = [Finding((), str(error))]
    except Exception:
        logger.exception("A check of %s failed.", subject.job)
        findings = [Finding((), str(CRASHED))]
    return Report([gettext("Check item")], [Line([gettext("The check itself")], findings)])
