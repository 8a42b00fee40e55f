"""Deleting jobs and datasets, which is refused while a published job reads what would go."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from scheduling import dependencies, following
from scheduling.lineage import name_for, readers_of
from scheduling.models import Job, Link, Run
from scheduling.passing import senders
from workbench.catalog import datasets
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access, audit, codes
from workbench.projects.access import Action
from workbench.projects.models import User


@transaction.atomic
def delete_job(user: User, job: Job) -> list[str]:
    """Its own results go with it, even restricted ones: else nobody could stop a job whose owner has left."""
    access.require(user, Action.OWN, job)
    if names := [name_for(user, other) for other in job.kind.heeded(job)]:
        if job.kind.is_part:
            raise UserError(f"It is used by {', '.join(names)}. Change or delete that first.")
        if not job.kind.computes:
            raise UserError(f"It bears on {', '.join(names)}. Change it instead, or delete that first.")
        raise UserError(f"It is a node of {', '.join(names)}. Remove that node first.")
    if Run.objects.filter(state__in=Run.OPEN, revision__pins__job=job).exists():
        role = "used by a" if job.kind.is_part else "a node of a workflow's"
        raise UserError(f"It is {role} run that has not ended. Wait for that, or cancel it.")
    if names := [name_for(user, other) for other in senders.receivers(job)]:
        raise UserError(f"It passes parameters to {', '.join(names)}. Change that first.")
    outputs, followers = list(job.own_outputs()), list(job.followers.all())
    job.links.filter(writes=False).delete()
    dependents = job.dependents.filter(automatic=False, job__project=job.project).exclude(job=job)
    waits = job.project.jobs.filter(waits__table=job)
    if names := [name_for(user, other) for other in (*(each.job for each in dependents), *waits)]:
        raise UserError(f"{', '.join(names)} depends on it. Remove that dependency first.")
    _unlink(user, outputs)
    waiting = following.waiting_on(
        [job], Dataset.objects.filter(links__job__in=followers, links__writes=True)
    )
    audit.record(user, job.project, f"Deleted {job}")
    access.clear_grants(job, job.actions)
    codes.release(job.project, job.code)
    others = [other for other in waiting if other != job]
    Run.objects.filter(backfill__job=job, state__in=Run.OPEN).update(
        state=Run.State.CANCELLED, finished_at=timezone.now(), note="Its backfill was deleted with its job."
    )
    job.delete()
    for dataset in outputs:
        datasets.delete(dataset)
    for other in others:
        dependencies.refresh(other)
    return list(map(following.released, followers))


@transaction.atomic
def delete_table(user: User, dataset: Dataset) -> list[str]:
    datasets.require_jobless(user, dataset, Action.OWN)
    _unlink(user, [dataset])
    audit.record(user, dataset.project, f"Deleted {dataset}")
    datasets.delete(dataset)
    return []


def _unlink(user: User, doomed: Sequence[Dataset]) -> None:
    if names := [name_for(user, reader) for reader in readers_of(doomed)]:
        raise UserError(f"It is read by {', '.join(names)}. Change or delete that first.")
    Link.objects.filter(dataset__in=doomed).delete()
    Dataset.objects.filter(view_of__in=doomed).update(view_of=None)
