from celery import shared_task

from etl.models import LongPreview
from scheduling import errands


@shared_task
def finish_preview(preview_id: str) -> None:
    from etl.canvas.long_previews import finish  # The data stack is imported after the fork.

    finish(preview_id)


@shared_task
def sweep_previews() -> None:
    errands.sweep(LongPreview)
