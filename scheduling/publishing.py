"""Submit, check and publish: the one way in which a definition comes into force."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from scheduling import jobs, outputs, submission
from scheduling.definitions import JobDefinition
from scheduling.models import Dependency, Draft, Job, Revision, Run
from scheduling.scheduler import reschedule
from scheduling.submission.subject import Submission
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import Finding, Invalid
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


@transaction.atomic
def publish(user: User, project: Project, definition: JobDefinition, stamp: int) -> Publication:
    """From an editor: the draft has served its purpose."""
    publication = publish_alone(user, project, definition, stamp)
    refuse_breakages(user, publication)
    Draft.objects.filter(job=publication.job).delete()
    return publication


@transaction.atomic
def roll_back(user: User, revision: Revision, stamp: int) -> Publication:
    """Publishes an old definition as a new revision. The owner and the draft stay."""
    definition = revision.definition.model_copy(update={"owner": None})
    comment = f"Rolled back to revision {revision.number}"
    publication = publish_alone(user, revision.job.project, definition, stamp, comment)
    refuse_breakages(user, publication)
    return publication


def publish_alone(
    user: User, project: Project, definition: JobDefinition, stamp: int | None, comment: str = ""
) -> Publication:
    """The caller holds a transaction, and calls `refuse_breakages` before it ends."""
    job = jobs.open_for_change(user, project, definition, stamp)
    subject = submission.run_checks(user, job, definition)
    notes = _admit_runner(subject)
    name = "" if definition.name == definition.code else definition.name
    definition = definition.model_copy(update={"owner": subject.owner.username, "name": name})
    changed = job.published is None or not definition.same_as(job.published.definition)
    if changed:
        _add_revision(user, job, definition, comment)
        job.name, job.description, job.owner = definition.title, definition.description, subject.owner
    if changed or stamp is not None:
        job.save()
    dropped = outputs.link(job, subject.sources)
    job.dependencies.all().delete()
    Dependency.objects.bulk_create(subject.dependencies)
    closed = closed_sources(project, subject.sources.values())
    if closed and job.outputs().filter(restricted=False).exists():
        notes.append(
            f"Not every developer of {project.code} can read {closed[0]}, so only {job.owner}, "
            "and those they grant it to, can read what this makes."
        )
    return Publication(job, changed, notes, dropped)


def _admit_runner(subject: Submission) -> list[str]:
    """The Permission Check has passed, so the submitter may grant whatever the runner lacks."""
    notes = []
    for source in set(subject.sources.values()):
        for reader in subject.readers_of(source):
            if not access.can(reader, Action.READ, source):
                access.grant(subject.user, source, reader, Action.READ)
                notes.append(f"{reader} gets a grant to read {source}, without which this cannot run.")
    return notes


def _add_revision(user: User, job: Job, definition: JobDefinition, comment: str) -> None:
    number, timetable = job.published.number + 1 if job.published else 1, job.timetable
    job.published = job.revisions.create(number=number, data=definition.dump(), author=user, comment=comment)
    reschedule(job, timetable, timezone.now())
    # A run that has not started uses what is published when it does.
    job.runs.filter(state__in=(Run.State.WAITING, Run.State.PAUSED)).update(revision=job.published)
    audit.record(user, job.project, f"Published revision {number} of {job}")


def refuse_breakages(user: User, publication: Publication) -> None:
    if broken := list(outputs.carry_downstream(user, publication.job, publication.dropped)):
        raise Invalid(Finding((), str(breakage)) for breakage in broken)
