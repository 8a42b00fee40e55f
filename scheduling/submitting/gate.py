"""From a press of Publish to a revision: at once if there is nothing to report, and else step by step."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from scheduling import jobs, publishing, submission
from scheduling.definitions import JobDefinition
from scheduling.impact import Impact, impact_of
from scheduling.models import Draft, Job, Revision
from scheduling.publishing import Publication
from scheduling.submission import prechecks
from scheduling.submission.report import Line, Report
from scheduling.submission.running import CheckFailed, report_of
from scheduling.submission.subject import Submission
from scheduling.submitting import proposals, reviews
from scheduling.submitting.models import Proposal
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access
from workbench.projects.models import Project, User

Way = Proposal.Way
EXECUTION = gettext_noop("Operation Execution")
STEPS = (*submission.CHECKS, reviews.CHECK, EXECUTION)
# What the others find, an editor shows beside its field.
_TOLD_IN_THE_LOG = ("Permission Check", "Standard Check", reviews.CHECK)


def submit(
    user: User, project: Project, definition: JobDefinition, stamp: int, ask: bool = False
) -> Publication | Proposal:
    """From an editor. A proposal is for the Submitting Log, and its definition is kept as the draft."""
    return _offer(proposals.propose(user, project, definition, Way.DRAFT, stamp), ask)


def amend(user: User, job: Job, changes: dict[str, object], stamp: int) -> Publication | Proposal:
    """Changes some keys of what is published. A draft stays, and takes them too."""
    definition = job.kind.definition.parse(job.shown.data | changes)
    return _offer(proposals.propose(user, job.project, definition, Way.AMEND, stamp))


def roll_back(user: User, revision: Revision, stamp: int) -> Publication | Proposal:
    """An old definition becomes a new revision. The owner and the draft stay."""
    project, definition = revision.job.project, revision.definition.model_copy(update={"owner": None})
    proposal = proposals.propose(user, project, definition, Way.ROLL_BACK, stamp)
    proposal.comment = f"Rolled back to revision {revision.number}"
    if project.is_released_to:
        # Each of production's revisions has been through the gate.
        return _execute(proposal, settled=True)
    return _offer(proposal)


def resume(user: User, review: Proposal) -> Proposal:
    """Takes an approved change up again."""
    if job := review.job:
        access.require(user, access.Action.WRITE, job)
    if job is None or review.state != Proposal.State.APPROVED or review.way == Way.FILE:
        raise UserError(gettext("This change cannot be submitted from here."))
    proposal = proposals.propose(user, review.project, review.definition, Way(review.way), job.stamp)
    proposal.comment = review.comment
    return _keep(proposal)


def _offer(proposal: Proposal, ask: bool = False) -> Publication | Proposal:
    in_development = proposal.project.is_development
    try:
        with transaction.atomic():
            has_effect = bool(proposal.effect_view)
            publication, impact = _put_through(proposal, settled=False)
            if not (ask or in_development or has_effect or impact.needs_consent):
                return publication
            transaction.set_rollback(True)
    except CheckFailed as failure:
        told = STEPS[1:] if in_development else _TOLD_IN_THE_LOG
        if not ask and failure.check not in told:
            raise
    return _keep(proposal)


@transaction.atomic
def _keep(proposal: Proposal) -> Proposal:
    user, project = proposal.author, proposal.project
    if proposal.way == Way.DRAFT:
        assert proposal.stamp is not None
        proposal.stamp = jobs.save_draft(user, project, proposal.definition, proposal.stamp).stamp
    project.proposals.filter(code=proposal.code, author=user, state=Proposal.State.CHECKING).delete()
    proposal.save()
    return proposal


def _put_through(proposal: Proposal, settled: bool) -> tuple[Publication, Impact]:
    user, project, stamp, comment = proposal.author, proposal.project, proposal.stamp, proposal.comment
    job = proposal.job
    if proposal.way == Way.AMEND and job:
        old, new = proposal.base or {}, proposal.data
        keys = {key for key in (*old, *new) if old.get(key) != new.get(key)}
        changes = proposal.definition.model_dump(mode="json", include=keys)
        publication = publishing.amend(user, job, changes, stamp, comment, settled)
    else:
        publication = publishing.publish_alone(user, project, proposal.definition, stamp, comment, settled)
    if proposal.way == Way.DRAFT:
        Draft.objects.filter(job=publication.job).delete()
    return publication, impact_of(user, publication)


@transaction.atomic
def _execute(proposal: Proposal, settled: bool = False) -> Publication:
    job = proposal.job
    if job and proposals.digest_of(proposal.author, job, proposal.definition) != proposal.digest:
        raise UserError(gettext("Something that it uses has changed since it was checked. Submit it again."))
    publication, impact = _put_through(proposal, settled)
    if impact.breakages:
        raise Invalid(Finding((), str(breakage)) for breakage in impact.breakages)
    Proposal.objects.filter(pk=proposal.pk, state=Proposal.State.CHECKING).delete()
    return publication


def subject_of(proposal: Proposal) -> Submission:
    job = access.find(
        Job.objects.all(), proposal.author, proposal.project.code, proposal.code, access.Action.WRITE
    )
    return Submission(proposal.author, job, job.pin(proposal.definition, proposal.author))


@dataclass(frozen=True)
class Outlook:
    prechecks: Report
    impact: Impact | None
    """Known only of a change that passes the checks."""

    @property
    def stops(self) -> bool:
        return self.prechecks.verdict.stops or bool(self.impact and self.impact.breakages)


def outlook(proposal: Proposal) -> Outlook:
    report = report_of(prechecks.check, subject_of(proposal))
    try:
        with transaction.atomic():
            impact = _put_through(proposal, settled=True)[1]
            transaction.set_rollback(True)
    except UserError:
        return Outlook(report, None)
    return Outlook(report, impact)


@dataclass(frozen=True)
class Step:
    name: str
    report: Report
    publication: Publication | None = None
    review: Proposal | None = None


def take_step(proposal: Proposal, name: str) -> Step:
    """The last two do not rely on those before them: each runs all the checks again."""
    subject, done = subject_of(proposal), list[Publication]()

    def review(subject: Submission) -> Report:
        if reviews.unapproved(proposal):
            submission.run_checks(subject.user, subject.job, subject.definition)
            reviews.ask(proposal, reviews.causes(proposal))
        return reviews.report(proposal)

    def execute(_: Submission) -> Report:
        done.append(publication := _execute(proposal))
        revision = publication.job.published
        summary = (
            gettext("Revision {number} of {job}").format(number=revision.number, job=publication.job)
            if revision and publication.changed
            else gettext("Nothing had changed")
        )
        return Report([gettext("Result")], [Line([each]) for each in (summary, *publication.notes)])

    steps: dict[str, Callable[[Submission], Report]] = {reviews.CHECK: review, EXECUTION: execute}
    report = report_of(lambda subject: (submission.CHECKS | steps)[name](subject).in_full(), subject)
    waiting = reviews.review_of(proposal) if name == reviews.CHECK and report.verdict.stops else None
    return Step(name, report, next(iter(done), None), waiting)
