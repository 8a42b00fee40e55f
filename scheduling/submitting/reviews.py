"""Code review: what asks for one, who may approve it, and whether a proposal has passed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Case, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from scheduling.models import GlobalParameter
from scheduling.parts import PartKind
from scheduling.submission.report import Line, Report, Verdict
from scheduling.submitting import proposals
from scheduling.submitting.models import Approval, Proposal
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, audit, inbox
from workbench.projects.models import Project, Role, User
from workbench.projects.services import possible_owners

CHECK = gettext_noop("Code Review")
State = Proposal.State


def causes(proposal: Proposal) -> list[str]:
    """The name of each flagged global parameter that it uses, after a blank if the project asks too."""
    if proposal.base is not None and _is_in_force(proposal):
        return []
    flagged = list(GlobalParameter.objects.filter(needs_review=True).values_list("name", flat=True))
    used = _parameters_at_stake(proposal) if flagged else ()
    return [""] * proposal.project.home.needs_review + [name for name in flagged if name in used]


def _parameters_at_stake(proposal: Proposal) -> set[str]:
    job = proposals.job_or_new(proposal.author, proposal.project, proposal.definition)
    kind, definition = job.kind, job.pin(proposal.definition, proposal.author)
    reached = kind.parameters_reached(definition, job) if isinstance(kind, PartKind) else ()
    return {*kind.global_parameters(definition), *reached}


def _is_in_force(proposal: Proposal) -> bool:
    return repr(proposal.base) == repr(proposal.data)


def review_of(proposal: Proposal) -> Proposal | None:
    """The same change, as it was put to the reviewers."""
    return proposals.live(proposal.project, proposal.code).filter(digest=proposal.digest).first()


def unapproved(proposal: Proposal) -> list[str]:
    wanted = causes(proposal)
    review = review_of(proposal) if wanted else None
    approved = {each.parameter for each in review.approvals.filter(approved=True)} if review else set()
    return [cause for cause in wanted if cause not in approved]


def conclude(project: Project, submitted: Sequence[Proposal]) -> None:
    """They are being put in force, so their approvals are spent, and those of any other change are void."""
    pending = proposals.live(project, *(each.code for each in submitted))
    spent = When(digest__in=[each.digest for each in submitted], then=Value(State.SUBMITTED))
    pending.update(state=Case(spent, default=Value(State.VOID)))


@transaction.atomic
def ask(proposal: Proposal, wanted: list[str], along: Sequence[Proposal] = ()) -> Proposal:
    """Puts a proposal that has passed the other checks to its reviewers, unless they have it already.

    That voids the job's other reviews, but for those of the changes `along` with it in one file.
    """
    review = review_of(proposal)
    if review is None:
        # A review that has ended keeps its approvals, so it never opens again.
        if proposal.pk and not Proposal.objects.filter(pk=proposal.pk, state=State.CHECKING).exists():
            raise UserError(gettext("The review of this change has ended. Submit it again."))
        others = proposals.live(proposal.project, proposal.code)
        others.exclude(digest__in=[each.digest for each in along]).update(state=State.VOID)
        review = proposal
        review.state = State.IN_REVIEW
        review.save()
        audit.record(review.author, review.project, f"Asked for a code review of {review}")
    job = proposal.job if proposal.way == Proposal.Way.DRAFT else None
    review.editors.add(review.author, *(job.edits.values_list("user", flat=True) if job else ()))
    for cause in wanted:
        task, is_new = review.approvals.get_or_create(parameter=cause)
        if is_new:
            Proposal.objects.filter(pk=review.pk).update(state=State.IN_REVIEW)
            text = f"{review.author} asks for a code review of {review}."
            inbox.tell(reviewers_of(task), text, review.get_absolute_url())
    return review


def reviewers_of(task: Approval) -> QuerySet[User]:
    """Those who are named, else the project's developers, or for a parameter the site's administrators."""
    project = task.proposal.project.home
    if task.parameter:
        parameter = GlobalParameter.objects.filter(name=task.parameter).first()
        named = parameter.reviewers.all() if parameter else User.objects.none()
        usual = Q(is_superuser=True)
    else:
        named = project.reviewers.filter(pk__in=possible_owners(project))
        usual = Q(pk__in=project.memberships.filter(role__in=Role.DEVELOPER.and_above()).values("user"))
    found = access.people().filter(Q(pk__in=named) if named.exists() else usual)
    found = found.exclude(pk__in=task.proposal.editors.all())
    # So that a change by all the reviewers together is not stuck.
    administrators = access.people().filter(is_superuser=True).exclude(pk__in=task.proposal.editors.all())
    return found if found.exists() else administrators


@transaction.atomic
def decide(user: User, review: Proposal, approved: bool, comment: str) -> None:
    """Decides each of its open tasks that is the user's to decide."""
    review = Proposal.objects.get(pk=review.pk)
    if review.editors.filter(pk=user.pk).exists():
        raise access.Forbidden(gettext("You had a hand in this change, so someone else must review it."))
    if review.state != State.IN_REVIEW:
        raise UserError(gettext("This review is no longer open: it was decided, or the job was edited."))
    undecided = review.approvals.filter(approved=None)
    if not (theirs := [task.pk for task in undecided if user in reviewers_of(task)]):
        raise access.Forbidden(gettext("Nothing in this review is left for you to decide."))
    if not (approved or comment):
        raise Invalid([Finding(("comment",), gettext("Say what has to change."))])
    undecided.filter(pk__in=theirs).update(
        approved=approved, reviewer=user, comment=comment, decided_at=timezone.now()
    )
    verb = "approved" if approved else "rejected"
    audit.record(user, review.project, f"{verb.capitalize()} the change of {review} in its code review")
    if not (approved and undecided.all().exists()):
        review.state = State.APPROVED if approved else State.REJECTED
        review.save()
        then = " It can be submitted now." if approved else ""
        inbox.tell(
            [review.author], f"{user} {verb} your change of {review}.{then}", review.get_absolute_url()
        )


def visible_to(user: User, project: Project) -> QuerySet[Proposal]:
    """The reviewers of a global parameter need not be members."""
    reviews = project.proposals.exclude(state=State.CHECKING)
    if access.role_in(user, project):
        return reviews
    theirs = GlobalParameter.objects.filter(reviewers=user).values("name")
    return reviews.filter(Q(approvals__parameter__in=theirs) | Q(author=user)).distinct()


def objections(user: User, review: Proposal) -> QuerySet[Approval]:
    """The rejections since the job was last submitted, so that asking again does not bury them."""
    earlier = visible_to(user, review.project).filter(code=review.code, pk__lt=review.pk)
    last = earlier.filter(state=State.SUBMITTED).order_by("pk").last()
    since = earlier.filter(pk__gt=last.pk) if last else earlier
    rejections = Approval.objects.filter(proposal__in=since, approved=False)
    return rejections.select_related("proposal__project", "reviewer").order_by("-decided_at")


def report(proposal: Proposal) -> Report:
    review = review_of(proposal)
    tasks = {task.parameter: task for task in review.approvals.all()} if review else {}
    wanted = tasks if proposal == review and review.way == Proposal.Way.FILE else causes(proposal)
    lines = (_line(tasks.get(cause) or Approval(parameter=cause)) for cause in wanted)
    return Report([gettext("Asked for by"), gettext("Reviewer")], lines, gettext("It needs no review."))


def status(proposal: Proposal) -> str:
    return "\n".join(f"{proposal}: {CHECK}: {finding}" for finding in report(proposal).blocking)


def _line(task: Approval) -> Line:
    if task.approved:
        return Line([str(task), str(task.reviewer)])
    if task.pk is None:
        message = gettext("{task} asks for a code review, which this change has not had.").format(task=task)
        return Line([str(task), ""], [Finding((), message)], Verdict.WAITING)
    names = ", ".join(map(str, reviewers_of(task)[:8]))
    message = (
        gettext("{task} asks for a code review. It waits for an approval by one of: {names}.").format(
            task=task, names=names
        )
        if names
        else gettext(
            "{task} asks for a code review, and nobody else can give one. Add a developer to the project."
        ).format(task=task)
    )
    return Line([str(task), names], [Finding((), message)], Verdict.WAITING)


@transaction.atomic
def configure(user: User, project: Project, needs_review: bool, reviewers: list[User]) -> None:
    access.require_role(user, project, Role.ADMIN)
    Project.objects.filter(pk=project.home.pk).update(needs_review=needs_review)
    project.home.reviewers.set(reviewers)
    names = ", ".join(each.username for each in reviewers) or "any developer"
    audit.record(user, project.home, f"Set code review to {f'on, by {names}' if needs_review else 'off'}")
