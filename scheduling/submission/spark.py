"""In a project that is bound to a cluster, Spark can compute every formula and query."""

from django.utils.translation import gettext as _

from scheduling.compute.reaching import source_of
from scheduling.submission.report import Line
from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding


def lines(subject: Submission) -> list[Line]:
    """For a definition in which the kind finds no fault."""
    source = source_of(subject.job.project) if subject.job.kind.has_engine else None
    return [Line([source.code, _("Compute source")], refusals(subject))] if source else []


def refusals(subject: Submission) -> list[Finding]:
    from workbench.engine.language.vetting import vetted_by
    from workbench.engine.spark.support import refuse_unsupported  # SQLGlot is slow to import.

    with vetted_by(refuse_unsupported):
        return subject.job.kind.check(subject.definition, subject.job.project, subject.sources)
