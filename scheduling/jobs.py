"""Opening a job for a change, saving its draft, and deleting it."""

from django.db import transaction
from django.utils.translation import gettext

from scheduling import registry
from scheduling.definitions import JobDefinition
from scheduling.models import Draft, Job
from scheduling.submitting.proposals import note_edit
from scheduling.yaml_text import difference
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.projects import access, codes
from workbench.projects.access import Action
from workbench.projects.models import Project, Role, User

NEW = 0
"""The stamp of a job that does not exist yet."""
_NOUNS = {"sql": "SQL node", "etl": "Smart ETL", "dataset": "offline dataset"}
"""Taken codes are stored with them."""


class Conflict(UserError):
    def __init__(self, job: Job) -> None:
        self.job = job
        self.theirs = max(
            filter(None, [job.published, getattr(job, "draft", None)]), key=lambda s: s.saved_at
        )
        super().__init__(
            gettext("{author} changed {name} after you opened it.").format(
                author=self.theirs.author, name=job.name
            )
        )

    def changes(self, mine: JobDefinition) -> list[tuple[str, str]]:
        """The lines that saving over theirs would add and remove."""
        return [line for line in difference(self.theirs.data, mine.dump()) if line[0] != " "]


def holder(definition: JobDefinition) -> str:
    return f"the {_NOUNS.get(definition.kind, definition.kind)} {definition.code}"


def require_editable(project: Project) -> None:
    if project.is_released_to:
        raise UserError(
            gettext(
                "{project_code} is a production environment. "
                "Make the change in {development_code}, submit it there, and publish it under Releases."
            ).format(project_code=project.code, development_code=project.development.code)
        )


def open_for_change(user: User, project: Project, definition: JobDefinition, stamp: int | None) -> Job:
    """Makes the job if it is new. `stamp` is the job's as the editor opened it; None overwrites any."""
    job = Job.objects.filter(project=project, code=definition.code).first()
    if job is None or stamp == NEW or job.kind_name != definition.kind:
        job = _create(user, project, definition)
    else:
        access.require(user, Action.WRITE, job)
        if stamp not in (None, job.stamp):
            raise Conflict(job)
    job.stamp += 1
    return job


def _create(user: User, project: Project, definition: JobDefinition) -> Job:
    access.require_role(user, project, Role.DEVELOPER)
    try:
        codes.check_free(project, definition.code)
    except UserError as error:
        raise Invalid([Finding(("code",), str(error))]) from None
    codes.take(project, definition.code, holder(definition))
    kind = registry.kind(definition.kind)
    return Job.objects.create(project=project, code=definition.code, kind_name=kind.name, owner=user)


@transaction.atomic
def save_draft(user: User, project: Project, definition: JobDefinition, stamp: int) -> Job:
    job = open_for_change(user, project, definition, stamp)
    require_editable(project)
    if job.published is None:
        job.name, job.description = definition.title, definition.description
    job.save()
    if job.published and definition.same_as(job.published.definition):
        Draft.objects.filter(job=job).delete()
        note_edit(user, job, None)
        return job
    note_edit(user, job, definition)
    saved = {"data": definition.dump(), "author": user}
    Draft.objects.update_or_create(job=job, defaults=saved, create_defaults=saved | {"base": job.published})
    return job


@transaction.atomic
def discard_draft(user: User, job: Job, stamp: int) -> None:
    if job.published is None:
        raise UserError(gettext("It was never published, so the draft is all there is. Delete it instead."))
    job = open_for_change(user, job.project, job.published.definition, stamp)
    job.save()
    Draft.objects.filter(job=job).delete()
    note_edit(user, job, None)
