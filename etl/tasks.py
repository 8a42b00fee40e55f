from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from etl.models import LongPreview
from workbench.catalog.heartbeat import silent_since
from workbench.catalog.waking import wake

KEEP = timedelta(hours=1)


@shared_task
def finish_preview(preview_id: str) -> None:
    from etl.canvas.long_previews import finish  # The data stack is imported after the fork.

    finish(preview_id)


@shared_task
def sweep_previews() -> None:
    now, State = timezone.now(), LongPreview.State
    LongPreview.objects.filter(heartbeat_at__lt=now - KEEP).delete()
    silent = LongPreview.objects.filter(heartbeat_at__lt=silent_since(now))
    silent.filter(state=State.WORKING).update(
        state=State.DONE, answer={"error": "The worker stopped. Try again."}
    )
    for pk in silent.filter(state=State.QUEUED).values_list("pk", flat=True):
        LongPreview.objects.filter(pk=pk).update(heartbeat_at=now)
        wake(finish_preview.name, str(pk))
