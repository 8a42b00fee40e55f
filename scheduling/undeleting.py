"""Restoring from the bin, all or nothing."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from scheduling import dependencies, following, publishing
from scheduling.models import Job
from scheduling.scheduler import reschedule
from scheduling.staleness.models import Recheck, results_in_force
from workbench.catalog.bin import entries
from workbench.catalog.models import BinEntry, Dataset, LookupTable
from workbench.engine.errors import Invalid, UserError
from workbench.projects import audit, groups, services
from workbench.projects.models import Project, TakenCode, User


@transaction.atomic
def restore(user: User, entry: BinEntry) -> Job | Dataset | LookupTable | Project:
    entries.require_theirs(user, entry)
    _refuse_clash(entry)
    project = entry.project
    audit.record(user, project, f"Restored {entry} from the bin")
    if entry.kind == BinEntry.PROJECT:
        return _restore_project(user, entry)
    entries.take_out(entry)
    if entry.kind == BinEntry.LOOKUP:
        return project.lookup_tables.get(code=entry.code)
    if entry.kind == BinEntry.TABLE:
        return project.datasets.get(code=entry.code)
    job = project.jobs.get(code=entry.code)
    if job.published:
        _submit_again(user, job)
        _resume([project.jobs.get(pk=job.pk)])
    return job


def _refuse_clash(entry: BinEntry) -> None:
    taken: Iterable[tuple[str, str]]
    if entry.kind == BinEntry.PROJECT:
        taken = Project.objects.filter(code__in=entry.codes).values_list("code", "name")
    elif entry.kind == BinEntry.LOOKUP:
        taken = entry.project.lookup_tables.filter(code__in=entry.codes).values_list("code", "name")
    else:
        taken = TakenCode.objects.filter(project=entry.project, code__in=entry.codes).values_list(
            "code", "holder"
        )
    for code, holder in taken:
        raise UserError(
            _("Its code “%(code)s” has since been taken by %(holder)s. Move that to the bin first.")
            % {"code": code, "holder": holder}
        )


def _submit_again(user: User, job: Job) -> None:
    """What it reads, and who may read that, can have changed while it was away."""
    try:
        publication = publishing.publish_alone(
            user, job.project, job.shown.definition, None, "Restored from the bin", settled=True
        )
        publishing.refuse_breakages(user, publication)
    except UserError as error:
        findings = error.findings if isinstance(error, Invalid) else []
        cause = " ".join(dict.fromkeys(each.message for each in findings)) or str(error)
        raise UserError(
            _("It no longer passes its checks. %(cause)s If what it needs is in the bin, restore that first.")
            % {"cause": cause}
        ) from None


def _restore_project(user: User, entry: BinEntry) -> Project:
    projects = entries.projects_in(entry)
    for project, code in zip(projects, entry.codes, strict=True):
        services.set_binned(project, code, False)
    entries.take_out(entry)
    groups.catch_up(user, projects[0])
    _resume(list(Job.objects.filter(project__in=projects).exclude(published=None)))
    return projects[0]


def _resume(jobs: Sequence[Job]) -> None:
    """As after publishing, nothing is run for the past. Late data that came meanwhile is still noticed."""
    now = timezone.now()
    for job in jobs:
        reschedule(job, None, now)
        job.save()
    followers = Job.objects.filter(follows__in=jobs)
    written = Dataset.objects.filter(links__job__in=[*jobs, *followers], links__writes=True)
    for each in {*jobs, *following.waiting_on([*jobs, *followers], written)}:
        if each.published:
            dependencies.refresh(each)
    results = results_in_force().filter(dataset__in=written).values_list("pk", flat=True)
    Recheck.objects.bulk_create(Recheck(version_id=pk, due_at=now) for pk in results)
