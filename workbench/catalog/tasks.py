import shutil
import time
from contextlib import suppress

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from workbench.catalog import long_exports, uploads
from workbench.engine.spark.address import FOLDER_PREFIX
from workbench.ui.budgets import partials_cache


@shared_task
def work_on_upload(upload_id: str) -> None:
    from workbench.catalog.upload_work import work_on  # The data stack is imported after the fork.

    work_on(upload_id)


@shared_task
def sweep_uploads() -> None:
    uploads.sweep(timezone.now())


@shared_task
def work_on_export(export_id: str) -> None:
    long_exports.work_on(export_id)


@shared_task
def sweep_exports() -> None:
    long_exports.sweep(timezone.now())


@shared_task
def sweep_scratch() -> None:
    """Removes what killed work left behind. Nothing that is alive is twice as old as the longest run."""
    partials_cache().trim()
    for leftover in (*settings.SCRATCH_ROOT.iterdir(), *settings.DATA_ROOT.glob(f"{FOLDER_PREFIX}*")):
        with suppress(FileNotFoundError):
            if leftover.stat().st_mtime < time.time() - 2 * settings.RUN_SECONDS:
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
