"""A proposal is known by what it says, so that an approval holds for that and nothing else."""

import hashlib
import json
from typing import Any

from django.db.models import QuerySet

from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.submitting.models import Edit, Proposal
from workbench.projects.models import Project, User


def propose(
    user: User, project: Project, definition: JobDefinition, way: Proposal.Way, stamp: int | None = None
) -> Proposal:
    """Not yet saved."""
    job = job_or_new(user, project, definition)
    return Proposal(
        project=project,
        code=definition.code,
        way=way,
        data=_plain(job, definition),
        base=job.published and job.published.data,
        digest=digest_of(user, job, definition),
        stamp=stamp,
        author=user,
    )


def job_or_new(user: User, project: Project, definition: JobDefinition) -> Job:
    job = project.jobs.filter(code=definition.code, kind_name=definition.kind).first()
    return job or Job(project=project, code=definition.code, kind_name=definition.kind, owner=user)


def _plain(job: Job, definition: JobDefinition) -> dict[str, Any]:
    """As a revision would hold it."""
    name = "" if definition.name == definition.code else definition.name
    return definition.model_copy(
        update={"owner": definition.owner or job.owner.username, "name": name}
    ).dump()


def digest_of(user: User, job: Job, definition: JobDefinition) -> str:
    pinned = job.pin(definition, user)
    pins = {name: revision.data for name, revision in sorted(pinned.pins.items())}
    return hashlib.sha256(json.dumps([_plain(job, definition), pins, pinned.receives]).encode()).hexdigest()


def live(project: Project, *codes: str) -> QuerySet[Proposal]:
    """Those that are in review, or approved and not yet submitted."""
    return project.proposals.filter(code__in=codes, state__in=Proposal.LIVE)


def note_edit(user: User, job: Job, definition: JobDefinition | None) -> None:
    """The draft has become this definition, or is gone, which voids the approvals of what it was."""
    reviewed = live(job.project, job.code).filter(way=Proposal.Way.DRAFT)
    if definition is None:
        reviewed.update(state=Proposal.State.VOID)
        return
    draft = getattr(job, "draft", None)
    if draft is None:
        job.edits.all().delete()
    if draft is None or digest_of(user, job, draft.definition) != digest_of(user, job, definition):
        Edit.objects.get_or_create(job=job, user=user)
    reviewed.exclude(digest=digest_of(user, job, definition)).update(state=Proposal.State.VOID)
