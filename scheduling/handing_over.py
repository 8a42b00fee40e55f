"""Giving all that someone owns in a project to someone else. For each job that is a submission."""

from dataclasses import dataclass, field

from django.db import transaction
from django.utils.translation import gettext as _

from scheduling import publishing
from scheduling.models import Draft, Job
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access, audit, services
from workbench.projects.limits import Limits
from workbench.projects.models import Project, Role, User


@dataclass(frozen=True)
class Holdings:
    """In a project and its development twin."""

    project: Project
    jobs: list[Job]
    tables: list[Dataset]
    """Those that no job describes. The others go with their jobs."""
    is_only_admin: bool


@dataclass
class Outcome:
    notes: list[str] = field(default_factory=list)
    refused: dict[Job, str] = field(default_factory=dict)


def holdings_in(project: Project, user: User) -> Holdings:
    own = {"owner": user, "project__in": services.both(project)}
    jobs = Job.objects.filter(**own).select_related("project", "published").order_by("pk")
    tables = Dataset.objects.filter(**own).select_related("project").order_by("code")
    admins = project.memberships.filter(role=Role.ADMIN)
    has_other = admins.filter(user__is_active=True).exclude(user=user).exists()
    is_only_admin = not has_other and admins.filter(user=user).exists()
    return Holdings(project, list(jobs), [each for each in tables if not each.has_job], is_only_admin)


def holdings_of(user: User) -> list[Holdings]:
    found = (holdings_in(project, user) for project in Project.objects.filter(production=None))
    return [each for each in found if each.jobs or each.tables or each.is_only_admin]


def hand_over(actor: User, project: Project, former: User, successor: User) -> Outcome:
    """Each job goes alone, so one that fails its checks keeps no other back."""
    access.require_administrator(actor)
    if successor == former or not services.possible_owners(project).contains(successor):
        said = _("%(name)s is not a developer or admin of %(project)s.")
        raise UserError(said % {"name": successor, "project": project.code})
    held, outcome = holdings_in(project, former), Outcome()
    if held.is_only_admin:
        services.set_role(actor, project, successor, Role.ADMIN)
    for table in held.tables:
        datasets.describe(actor, table, table.name, table.description, successor, table.folder)
    # One job may have to wait for another: its workflow, or that of a restricted input.
    while left := held.jobs:
        for job in left:
            try:
                outcome.notes += _hand_over_job(actor, job.pk, former, successor)
            except UserError as error:
                outcome.refused[job] = str(error)
        if len((held := holdings_in(project, former)).jobs) == len(left):
            break
    outcome.refused = {job: outcome.refused[job] for job in held.jobs}
    return outcome


@transaction.atomic
def _hand_over_job(actor: User, pk: int, former: User, successor: User) -> list[str]:
    if not (job := Job.objects.select_for_update().filter(pk=pk, owner=former).first()):
        return []
    audit.record(actor, job.project, f"Handed {job} over from {former.username} to {successor.username}")
    change = {"owner": successor.username}
    if job.published is None:
        Draft.objects.filter(job=job).update(data=job.draft.data | change)
        job.owner, job.stamp = successor, job.stamp + 1
        job.save()
        return []
    for each in (job, *job.followers.all()):
        _require_same_rows(each, successor)
    comment = f"Handed over by {former.username}"[:128]
    publication = publishing.amend(actor, job, change, job.stamp, comment, settled=True)
    publishing.refuse_breakages(actor, publication)
    if publication.job.owner != successor:
        raise UserError(_("It has the owner of the workflow that it follows."))
    return publication.notes


def _require_same_rows(job: Job, successor: User) -> None:
    """An administrator's submission would grant whatever is lacking, and accept any other rows."""
    moving = Dataset.objects.filter(links__job__in=[job, *job.followers.all()], links__writes=True)
    for link in job.links.filter(writes=False).exclude(dataset__in=moving).select_related("dataset"):
        if job.runner == job.owner or link.dataset.restricted:
            own, names = access.limits_on(successor, link.dataset), {"name": successor, "table": link.dataset}
            if own is None:
                raise UserError(_("%(name)s may not read %(table)s. Grant that first.") % names)
            if job.runner == job.owner and own.rows != Limits.parse(link.limits).rows:
                said = _("As %(name)s it would read other rows of %(table)s. Change its owner in its editor.")
                raise UserError(said % names)
