from celery import shared_task


@shared_task
def watch() -> None:
    pass
