"""Submit, check and publish: the one way in which a definition comes into force."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from scheduling import following, jobs, outputs, submission
from scheduling.admitting import admit_runner, grants_have_changed, record_limits
from scheduling.definitions import JobDefinition
from scheduling.lineage import name_for, readers_of
from scheduling.lineages.recording import record_lineage
from scheduling.models import Draft, Job, Revision, Run
from scheduling.outputs import Breakage
from scheduling.parameters import secrets_among
from scheduling.passing import breaking
from scheduling.reliance import Structures
from scheduling.scheduler import reschedule
from scheduling.submission import functions
from scheduling.submission.running import CheckFailed
from scheduling.submitting import proposals, reviews
from scheduling.submitting.models import Proposal
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import Finding, Invalid, UserError, findings_of
from workbench.projects import access, audit
from workbench.projects.access import Action
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Publication:
    job: Job
    changed: bool
    notes: list[str]
    dropped: list[Dataset]
    """The outputs that it no longer has."""
    frozen: list[Dataset]
    """Other jobs' outputs that it now keeps from being written."""
    warnings: list[str]
    before: Structures
    """Those of its own outputs."""


@transaction.atomic
def publish(user: User, project: Project, definition: JobDefinition, stamp: int) -> Publication:
    """From an editor: the draft has served its purpose."""
    publication = publish_alone(user, project, definition, stamp)
    refuse_breakages(user, publication)
    Draft.objects.filter(job=publication.job).delete()
    return publication


def publish_alone(
    user: User,
    project: Project,
    definition: JobDefinition,
    stamp: int | None,
    comment: str = "",
    settled: bool = False,
) -> Publication:
    """The caller holds a transaction, and calls `refuse_breakages` before it ends.

    A `settled` change passes the checks too, but its caller answers for its review and its environment.
    """
    job = jobs.open_for_change(user, project, definition, stamp)
    if not settled:
        jobs.require_editable(project)
    proposal = None if settled else proposals.propose(user, project, definition, Proposal.Way.DRAFT)
    publication = _put_in_force(user, job, definition, comment)
    if proposal and publication.changed:
        if reviews.unapproved(proposal):
            raise CheckFailed(reviews.CHECK, reviews.report(proposal).blocking)
        reviews.conclude(project, [proposal])
    if stamp is not None:
        job.save()
    return publication


def amend(
    user: User, job: Job, changes: dict[str, Any], stamp: int | None, comment: str = "", settled: bool = False
) -> Publication:
    """Publishes a change of some keys. A draft stays and takes them too, so that it does not undo them."""
    before, parse = job.shown, job.kind.definition.parse
    publication = publish_alone(user, job.project, parse(before.data | changes), stamp, comment, settled)
    after = publication.job.shown
    if draft := Draft.objects.filter(job=job).first():
        carried = {
            key: value for key, value in changes.items() if before.data.get(key) != after.data.get(key)
        }
        draft.data = parse(draft.data | carried).dump()
        _rebase(draft, before, after)
    return publication


def _rebase(draft: Draft, before: Draft | Revision, after: Draft | Revision) -> None:
    drafts = Draft.objects.filter(pk=draft.pk)
    if repr(draft.data) == repr(after.data):
        drafts.delete()
    else:
        drafts.update(data=draft.data, base=after if draft.base == before else draft.base)


def _put_in_force(user: User, job: Job, definition: JobDefinition, comment: str) -> Publication:
    notes = []
    if job.follows and definition.schedule:
        definition = definition.model_copy(update={"schedule": None})
        notes.append(
            gettext("It follows {name_for}, so it has no schedule of its own.").format(
                name_for=name_for(user, job.follows)
            )
        )
    subject = submission.run_checks(user, job, job.pin(definition, user))
    warnings = [f"{check}: {finding.message}" for check, finding in subject.warnings]
    notes += [*admit_runner(subject), *functions.admit(subject)]
    change = following.Change(subject)
    notes += change.lead(partial(amend, settled=True))
    name = "" if definition.name == definition.code else definition.name
    definition = job.pin(definition.model_copy(update={"owner": subject.owner.username, "name": name}), user)
    published = job.published and job.published.definition
    changed = not (
        published
        and definition.same_as(published)
        and (definition.pins, definition.receives) == (published.pins, published.receives)
    )
    if changed:
        _add_revision(user, job, definition, comment)
        job.name, job.description, job.owner = definition.title, definition.description, subject.owner
        job.save()
    notes += job.kind.install(subject.anew(definition))
    subject = subject.anew(definition)
    before = {dataset: dataset.fields for dataset in job.own_outputs()}
    dropped = outputs.link(job, subject.sources, subject.targets)
    record_limits(subject)
    notes += change.rewire()
    notes += record_lineage(job, subject.sources)
    secrets = secrets_among(job.kind.global_parameters(definition))
    closed = [*closed_sources(job.project, subject.sources.values()), *secrets]
    if closed and job.outputs().filter(restricted=False, view_of=None).exists():
        notes.append(
            gettext(
                "Not every developer of {code} can read {closed}, so only {owner}, and those they grant it "
                "to, can read what this makes."
            ).format(code=job.project.code, closed=closed[0], owner=job.owner)
        )
    return Publication(job, changed, notes, dropped, change.frozen, warnings, before)


def _add_revision(user: User, job: Job, definition: JobDefinition, comment: str) -> None:
    number, timetable = job.published.number + 1 if job.published else 1, job.timetable
    job.published = job.revisions.create(
        number=number, data=definition.dump(), author=user, comment=comment, receives=definition.receives
    )
    job.published.pins.set(definition.pins.values())
    reschedule(job, timetable, timezone.now())
    # A run that has not started uses what is published when it does.
    unstarted = job.runs.filter(state__in=(Run.State.WAITING, Run.State.PAUSED), parent=None)
    unstarted.update(revision=job.published)
    unstarted.exclude(hold="").update(hold="", look_at=timezone.now())
    audit.record(user, job.project, f"Published revision {number} of {job}")


def refuse_breakages(user: User, publication: Publication, along: Container[Job] = ()) -> None:
    if broken := list(breakages(user, publication, along)):
        raise Invalid(Finding((), str(breakage)) for breakage in broken)


def breakages(user: User, publication: Publication, along: Container[Job] = ()) -> Iterator[Breakage]:
    """Passes a publication on to the jobs that pin or read it, and yields those that it breaks."""
    job = publication.job
    users = dict.fromkeys([*job.kind.governed(job), *job.kind.heeded(job)])
    if refused := [each for other in users for each in _pin_anew(user, other, job)]:
        yield from refused
        return
    yield from breaking.broken_by(user, job)
    for dataset in publication.frozen:
        for reader in readers_of([dataset]):
            if reader.follows != job:
                cause = gettext("It reads {dataset}, which would no longer be written.").format(
                    dataset=dataset
                )
                advice = gettext("Point it at another dataset first, or let the node accept frozen data.")
                yield Breakage(name_for(user, reader), cause, advice)
    dropped = publication.dropped + job.kind.abandoned(job)
    yield from outputs.carry_downstream(user, job, dropped, publication.before, along)


def _pin_anew(user: User, user_of_it: Job, used: Job) -> Iterator[Breakage]:
    """It passes every check again, as its owner's submission.

    A follower runs on its inputs, and so do its project's functions and resources: their editor submits it.
    """
    job = Job.objects.get(pk=user_of_it.pk)
    before = job.shown
    if (pins := job.pin(before.definition).pins) == before.definition.pins:
        return
    # One file may change several things that it pins, and the first of them brings in all.
    changed = set(pins.values()) - set(before.definition.pins.values())
    own_parts = (pin for pin in changed if pin.job.kind.is_part and pin.job.project == job.project)
    is_theirs = used.follows_id == job.pk or any(pin.author_id == user.pk for pin in own_parts)
    try:
        with transaction.atomic():
            submitter = user if is_theirs else job.owner
            access.require(submitter, Action.WRITE, job)
            if submitter != user and grants_have_changed(job):
                raise UserError(
                    gettext("Its grants have changed since it was submitted, which its owner must accept.")
                )
            anew = _put_in_force(submitter, job, before.definition, f"Uses {used.shown}"[:128])
    except UserError as error:
        may_know = all(access.can(user, Action.VIEW, each) for each in (job, *job.inputs()))
        causes = dict.fromkeys(finding.message for finding in findings_of(error))
        cause = " ".join(causes) if may_know else ""
        yield Breakage(
            name_for(user, job), cause, gettext("Change that {noun} first.").format(noun=job.kind.noun)
        )
    else:
        Draft.objects.filter(job=job, base=before.pk).update(base=job.published)
        yield from breakages(user, anew)
