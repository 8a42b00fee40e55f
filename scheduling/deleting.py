"""Moving jobs, datasets and projects to the bin, which is refused while a published job reads them."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext

from scheduling import dependencies, following
from scheduling.lineage import name_for, readers_of
from scheduling.models import Job, Link, Run
from scheduling.passing import senders
from workbench.catalog import datasets
from workbench.catalog.bin import entries
from workbench.catalog.models import BinEntry, Dataset
from workbench.engine.errors import UserError
from workbench.projects import access, audit, services
from workbench.projects.access import Action
from workbench.projects.models import Asset, Project, Role, TakenCode, User


@transaction.atomic
def delete_job(user: User, job: Job) -> list[str]:
    """Its own results go with it, even restricted ones: else nobody could stop a job whose owner has left."""
    access.require(user, Action.OWN, job)
    if names := [name_for(user, other) for other in job.kind.heeded(job)]:
        if job.kind.is_part:
            raise UserError(
                gettext("It is used by {names}. Change or delete that first.").format(names=", ".join(names))
            )
        if not job.kind.computes:
            raise UserError(
                gettext("It bears on {names}. Change it instead, or delete that first.").format(
                    names=", ".join(names)
                )
            )
        raise UserError(
            gettext("It is a node of {names}. Remove that node first.").format(names=", ".join(names))
        )
    if Run.objects.filter(state__in=Run.OPEN, revision__pins__job=job).exists():
        raise UserError(
            gettext("It is used by a run that has not ended. Wait for that, or cancel it.")
            if job.kind.is_part
            else gettext("It is a node of a workflow's run that has not ended. Wait for that, or cancel it.")
        )
    if names := [name_for(user, other) for other in senders.receivers(job)]:
        raise UserError(
            gettext("It passes parameters to {names}. Change that first.").format(names=", ".join(names))
        )
    outputs, followers = list(job.own_outputs()), list(job.followers.all())
    dependents = job.dependents.filter(automatic=False, job__project=job.project).exclude(job=job)
    waits = job.project.jobs.filter(waits__table=job)
    if names := [name_for(user, other) for other in (*(each.job for each in dependents), *waits)]:
        raise UserError(
            gettext("{names} depends on it. Remove that dependency first.").format(names=", ".join(names))
        )
    _unlink(user, outputs, job)
    waiting = following.waiting_on(
        [job], Dataset.objects.filter(links__job__in=followers, links__writes=True)
    )
    audit.record(user, job.project, f"Deleted {job}")
    others = [other for other in waiting if other != job]
    _cancel_runs([job], "Its backfill was deleted with its job.")
    job.followers.update(follows=None)
    _put(user, job, job.kind_name, [job, *outputs])
    for other in others:
        dependencies.refresh(other)
    return list(map(following.released, followers))


@transaction.atomic
def delete_table(user: User, dataset: Dataset) -> list[str]:
    datasets.require_jobless(user, dataset, Action.OWN)
    _unlink(user, [dataset])
    audit.record(user, dataset.project, f"Deleted {dataset}")
    _put(user, dataset, BinEntry.TABLE, [dataset])
    return []


@transaction.atomic
def delete_project(user: User, project: Project) -> None:
    """With its development twin."""
    access.require_role(user, project, Role.ADMIN)
    projects = sorted(services.both(project), key=lambda each: each.is_development)
    home, own = projects[0], Job.objects.filter(project__in=projects)
    tables = list(Dataset.objects.filter(project__in=projects))
    users = [*readers_of(tables), *(other for job in own for other in job.kind.heeded(job))]
    users += (other for job in own for other in senders.receivers(job))
    if names := [name_for(user, job) for job in dict.fromkeys(users) if job.project not in projects]:
        raise UserError(
            gettext("It is used by %(names)s. Change or delete that first.") % {"names": ", ".join(names)}
        )
    others = [job for job in following.waiting_on(list(own), tables) if job.project not in projects]
    _cut_off(tables, list(own))
    _cancel_runs(list(own), "Its project was deleted.")
    audit.record(user, None, f"Deleted the project {home.code}")
    entry = BinEntry(project=home, kind=BinEntry.PROJECT, code=home.code, name=home.name, deleted_by=user)
    entry.codes = [each.code for each in projects]
    granted = access.stored_grants_to(each.service_account for each in projects)
    entries.put(entry, [*own, *tables], services.both(project), granted)
    for each in projects:
        services.set_binned(each, f"~{each.pk}", True)
    for other in others:
        dependencies.refresh(other)


def _put(user: User, asset: Asset, kind: str, parts: Sequence[Asset]) -> None:
    entry = BinEntry(project=asset.project, kind=kind, code=asset.code, name=asset.name, deleted_by=user)
    entry.owner, entry.codes = asset.owner, sorted({each.code for each in parts})
    entries.put(entry, parts, TakenCode.objects.filter(project=asset.project, code__in=entry.codes))


def _cancel_runs(jobs: Sequence[Job], note: str) -> None:
    """Their own too, which would otherwise come back from the bin as if they were under way."""
    unfinished = Run.objects.filter(state__in=Run.OPEN)
    cancelled = {"state": Run.State.CANCELLED, "finished_at": timezone.now()}
    own = unfinished.filter(Q(job__in=jobs) | Q(parent__job__in=jobs))
    own.update(note="Its job was deleted.", **cancelled)
    unfinished.filter(backfill__job__in=jobs).update(note=note, **cancelled)


def _unlink(user: User, doomed: Sequence[Dataset], maker: Job | None = None) -> None:
    if names := [name_for(user, reader) for reader in readers_of(doomed) if reader != maker]:
        raise UserError(
            gettext("It is read by {names}. Change or delete that first.").format(names=", ".join(names))
        )
    _cut_off(doomed, [maker] if maker else [])


def _cut_off(doomed: Sequence[Dataset], makers: Sequence[Job]) -> None:
    """From jobs that have lost their access. They may be published anew meanwhile, so this is for good."""
    Link.objects.filter(dataset__in=doomed).exclude(job__in=makers).delete()
    Dataset.objects.filter(view_of__in=doomed).exclude(pk__in=[each.pk for each in doomed]).update(
        view_of=None
    )
