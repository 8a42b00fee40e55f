"""Finishing a preview on a worker."""

from django.db import transaction
from django.utils import timezone

from etl.canvas.answers import Answer, answer, everything
from etl.canvas.previews import NodePreview, Question
from etl.models import LongPreview
from scheduling.models import Job
from workbench.catalog import reading
from workbench.catalog.heartbeat import cause_of, heartbeat
from workbench.catalog.models import Dataset
from workbench.catalog.waking import wake
from workbench.engine.errors import UserError
from workbench.projects.models import User
from workbench.ui.budgets import preview_budget

TASK = "etl.tasks.finish_preview"
State = LongPreview.State


@transaction.atomic
def start(user: User, job: Job, question: Question) -> LongPreview:
    """One person has one at a time: removing the last stops its worker."""
    LongPreview.objects.filter(user=user).delete()
    started = LongPreview.objects.create(job=job, user=user, question=question.dump())
    wake(TASK, str(started.pk))
    return started


def finish(preview_id: str) -> None:
    own = LongPreview.objects.filter(pk=preview_id)
    wanted = own.select_related("job__project", "user").first()
    if not wanted or not own.filter(state=State.QUEUED).update(
        state=State.WORKING, heartbeat_at=timezone.now()
    ):
        return
    claim, read = own.filter(state=State.WORKING), []
    try:
        with heartbeat(claim) as budget:
            preview = NodePreview(wanted.user, wanted.job, Question.parse(wanted.question), budget)
            found = answer(everything, preview) | {"pastLimit": False}
        read = [snapshot.dataset.pk for snapshot in preview.snapshots]
    except Exception as error:
        found = {"error": cause_of(error, wanted)}
    claim.update(state=State.DONE, answer=found, read=read)


def collect(finished: LongPreview) -> Answer:
    """Checks the permissions again, since a grant may have been revoked while the worker was at it."""
    sight = NodePreview(
        finished.user, finished.job, Question.parse(finished.question), preview_budget()
    ).sight
    try:
        for dataset in Dataset.objects.filter(pk__in=finished.read):
            for reader in sight.readers:
                reading.versions(reader, dataset)
    except UserError as error:
        return {"error": str(error)}
    return finished.answer
