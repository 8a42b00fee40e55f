"""Submit, check and publish: the one way in which a definition comes into force."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from scheduling import jobs, submission
from scheduling.definitions import JobDefinition
from scheduling.kinds import Sources
from scheduling.models import Draft, Job, Link, Revision
from scheduling.submission.subject import Submission
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import closed_sources, inherit_restriction
from workbench.engine.errors import Finding, Invalid
from workbench.projects import access, audit, codes
from workbench.projects.access import Action
from workbench.projects.models import Project, User


@dataclass(frozen=True)
class Publication:
    job: Job
    changed: bool
    notes: list[str]


@transaction.atomic
def publish(user: User, project: Project, definition: JobDefinition, stamp: int) -> Publication:
    """From an editor: the draft has served its purpose."""
    publication = publish_alone(user, project, definition, stamp)
    carry_downstream(user, publication.job)
    Draft.objects.filter(job=publication.job).delete()
    return publication


@transaction.atomic
def roll_back(user: User, revision: Revision, stamp: int) -> Publication:
    """Publishes an old definition as a new revision. The owner and the draft stay."""
    definition = revision.definition.model_copy(update={"owner": None})
    comment = f"Rolled back to revision {revision.number}"
    publication = publish_alone(user, revision.job.project, definition, stamp, comment)
    carry_downstream(user, publication.job)
    return publication


def publish_alone(
    user: User, project: Project, definition: JobDefinition, stamp: int | None, comment: str = ""
) -> Publication:
    """The caller holds a transaction, and calls `carry_downstream` before it ends."""
    job = jobs.open_for_change(user, project, definition, stamp)
    subject = submission.run_checks(user, job, definition)
    notes = _admit_runner(subject)
    name = "" if definition.name == definition.code else definition.name
    definition = definition.model_copy(update={"owner": subject.owner.username, "name": name})
    changed = job.published is None or job.published.definition != definition
    if changed:
        _add_revision(user, job, definition, comment)
        job.name, job.description, job.owner = definition.title, definition.description, subject.owner
    if changed or stamp is not None:
        job.save()
    _link(job, subject.sources)
    if closed := closed_sources(project, subject.sources.values()):
        notes.append(
            f"Not every developer of {project.code} can read {closed[0]}, so only {job.owner}, "
            "and those they grant it to, can read what this makes."
        )
    return Publication(job, changed, notes)


def _admit_runner(subject: Submission) -> list[str]:
    """The Permission Check has passed, so the submitter may grant whatever the runner lacks."""
    runner, notes = subject.runner, []
    for source in set(subject.sources.values()):
        if not access.can(runner, Action.READ, source):
            access.grant(subject.user, source, runner, Action.READ)
            notes.append(f"{runner} runs this job, and was granted read on {source}.")
    return notes


def _add_revision(user: User, job: Job, definition: JobDefinition, comment: str) -> None:
    previous = job.published
    if definition.schedule is None:
        job.scheduled_until = None
    elif previous is None or previous.definition.schedule != definition.schedule:
        job.scheduled_until = timezone.now()
    number = previous.number + 1 if previous else 1
    job.published = Revision.objects.create(
        job=job, number=number, data=definition.dump(), author=user, comment=comment
    )
    audit.record(user, job.project, f"Published revision {number} of {job}")


def _link(job: Job, sources: Sources) -> None:
    outputs = _declare(job, sources)
    job.links.all().delete()
    links = [Link(job=job, dataset=dataset, writes=False) for dataset in set(sources.values())]
    Link.objects.bulk_create(links + [Link(job=job, dataset=dataset, writes=True) for dataset in outputs])


def _declare(job: Job, sources: Sources) -> list[Dataset]:
    definition, outputs = job.shown.definition, []
    for declaration in job.kind.declare(definition, job.project, sources):
        codes.take(job.project, declaration.code, jobs.holder(definition))
        outputs.append(dataset := datasets.declare(job.project, job.owner, declaration))
        if dataset.view_of:
            inherit_restriction(dataset, [dataset.view_of])
    return outputs


def published_sources(job: Job) -> Sources:
    linked = {(dataset.project.code, dataset.code): dataset for dataset in job.inputs()}
    uses = job.kind.inputs(job.shown.definition)
    return {use.reference: linked[codes.split_reference(use.reference, job.project)] for use in uses}


def carry_downstream(user: User, job: Job) -> None:
    """Passes the outputs' new structure to the jobs that read them, and refuses if one would break."""
    for reader in jobs.readers(job):
        sources = published_sources(reader)
        if findings := reader.kind.check(reader.shown.definition, reader.project, sources):
            cause = f" {findings[0].message}" if access.can(user, Action.VIEW, reader) else ""
            message = (
                f"This would break {jobs.name_for(user, reader)}.{cause} Change or delete that job first."
            )
            raise Invalid([Finding((), message)])
        _declare(reader, sources)
        carry_downstream(user, reader)
