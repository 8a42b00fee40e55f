"""The kind's own rules."""

from scheduling.submission.subject import Submission
from workbench.engine.errors import Finding


def check(subject: Submission) -> list[Finding]:
    job, definition = subject.job, subject.definition
    findings = job.kind.check(definition, job.project, subject.sources)
    if definition.schedule and not job.kind.computes:
        findings.append(
            Finding(("schedule",), "It has its result as soon as what it reads has: leave this out.")
        )
    if definition.schedule and (unset := job.kind.parameters(definition)):
        message = f"A scheduled run has no value for ${{{unset[0]}}}. Correct it, or make the job manual."
        findings.append(Finding(("schedule",), message))
    return findings
