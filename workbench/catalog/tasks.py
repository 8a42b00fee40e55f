from celery import shared_task
from django.utils import timezone

from workbench.catalog import uploads


@shared_task
def work_on_upload(upload_id: str) -> None:
    from workbench.catalog.upload_work import work_on  # The data stack is imported after the fork.

    work_on(upload_id)


@shared_task
def sweep_uploads() -> None:
    uploads.sweep(timezone.now())
