"""Publishing several definitions together: in dependency order, and all or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from django.db import transaction

from scheduling import jobs, publishing
from scheduling.definitions import JobDefinition
from scheduling.publishing import Publication
from scheduling.publishing_order import in_order
from scheduling.submission.running import CheckFailed
from scheduling.submitting import proposals, reviews
from scheduling.submitting.models import Proposal
from workbench.engine.errors import UserError, findings_of
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Outcome:
    reference: str
    summary: str
    notes: list[str]


class Unreviewed(UserError):
    """All else has passed. The caller may put these to their reviewers, once its transaction is undone."""

    def __init__(self, waiting: list[Proposal], proposed: list[Proposal]) -> None:
        super().__init__("\n".join(map(reviews.status, waiting)))
        self.waiting = [(each, reviews.causes(each)) for each in waiting]
        """Each with its causes, which may lie in what the transaction has published."""
        self.proposed = proposed


@transaction.atomic
def publish_together(
    user: User,
    project: Project,
    definitions: Sequence[JobDefinition],
    comment: str = "",
    settled: bool = False,
    then: Project | None = None,
    earlier: Sequence[JobDefinition] = (),
) -> list[Outcome]:
    """Each goes to `then` too, right after `project`. For `settled`, see `publish_alone`.

    The `earlier` ones are other versions of some of them, which are published first.
    """
    if not settled:
        jobs.require_editable(project)
    published = project.jobs.filter(code__in=[each.code for each in definitions]).exclude(published=None)
    bases = {job.code: job.shown.data for job in published}
    publications, last = list[Publication](), dict[object, Proposal]()
    for at, definition in enumerate(chain(earlier, in_order(then or project, definitions))):
        if not settled:
            proposal = proposals.propose(user, project, definition, Proposal.Way.FILE)
            proposal.base = bases.get(definition.code)
            # Groundwork gives way to the whole, which is what stays in force.
            last[at if at < len(earlier) else definition.code] = proposal
        for each in filter(None, [project, then]):
            with naming(f"{each.code}.{definition.code}"):
                publications.append(publishing.publish_alone(user, each, definition, None, comment, True))
    _check_owners(project, definitions)
    # Only now, since one of them may mend a reader together with what it reads.
    outcomes = _outcomes(user, publications)
    changed = {each.job.code for each in publications if each.changed and each.job.project == project}
    proposed = [each for each in last.values() if each.code in changed]
    if waiting := [each for each in proposed if reviews.unapproved(each)]:
        raise Unreviewed(waiting, proposed)
    reviews.conclude(project, proposed)
    return outcomes


def _check_owners(project: Project, definitions: Sequence[JobDefinition]) -> None:
    owners = dict(project.jobs.values_list("code", "owner__username"))
    for definition in definitions:
        if definition.owner not in (None, owners[definition.code]):
            raise UserError(
                f"{project.code}.{definition.code}: owner: Its workflow goes to {owners[definition.code]}, "
                f"so it cannot stay with {definition.owner}."
            )


def _outcomes(user: User, publications: Sequence[Publication]) -> list[Outcome]:
    outcomes: dict[str, Outcome] = {}
    for each in publications:
        with naming(name := str(each.job)):
            publishing.refuse_breakages(user, each, [other.job for other in publications])
        earlier = outcomes[name].notes if name in outcomes else []
        done = "submitted" if each.job.project.is_development else "published"
        notes = dict.fromkeys([*earlier, *each.warnings, *each.notes])
        outcomes[name] = Outcome(name, done if each.changed else "unchanged", list(notes))
    return list(outcomes.values())


@contextmanager
def naming(subject: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        prefix = f"{subject}: {error.check}" if isinstance(error, CheckFailed) else subject
        causes = findings_of(error)
        raise UserError("\n".join(f"{prefix}: {cause}" for cause in causes)) from None
