"""An upload's life, as the browser drives it. `upload_work` is the worker's half."""

from datetime import datetime, timedelta

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from workbench.catalog.heartbeat import silent_since
from workbench.catalog.models import Upload
from workbench.catalog.orders import LoadOrder
from workbench.catalog.waking import wake
from workbench.engine.errors import UserError
from workbench.engine.reading.options import ReadLimits
from workbench.projects.models import Project, User

TASK = "workbench.catalog.tasks.work_on_upload"
KEEP = timedelta(days=7)


def receive(user: User, project: Project, file: UploadedFile, order: LoadOrder) -> Upload:
    ReadLimits(file_bytes=settings.UPLOAD_BYTES).check_file(file.size or 0)
    upload = Upload(
        project=project, user=user, filename=file.name or "", size=file.size or 0, order=order.dump()
    )
    FileSystemStorage(settings.UPLOAD_ROOT).save(upload.path.name, file)
    upload.save()
    wake(TASK, str(upload.pk))
    return upload


@transaction.atomic
def request_work(upload: Upload, order: LoadOrder, *, load: bool) -> None:
    """Overtakes an inspection that is under way, but never a load."""
    idle = Upload.objects.filter(pk=upload.pk, loading=False)
    if not idle.update(
        order=order.dump(),
        loading=load,
        state=Upload.State.QUEUED,
        turn=F("turn") + 1,
        heartbeat_at=timezone.now(),
        progress=0,
        error="",
        question={},
    ):
        raise UserError("This file is being loaded already.")
    upload.refresh_from_db()
    wake(TASK, str(upload.pk))


def discard(upload: Upload) -> bool:
    """Stops the work on it too. False if it has been loaded."""
    path = upload.path
    deleted, _ = Upload.objects.filter(pk=upload.pk).exclude(state=Upload.State.LOADED).delete()
    path.unlink(missing_ok=True)
    return bool(deleted)


def sweep(now: datetime) -> None:
    silent = Upload.objects.filter(heartbeat_at__lt=silent_since(now))
    silent.filter(state=Upload.State.WORKING).update(
        state=Upload.State.READY,
        loading=False,
        error="The worker stopped while it was reading this file. Nothing was changed: try again.",
    )
    for pk in silent.filter(state=Upload.State.QUEUED).values_list("pk", flat=True):
        Upload.objects.filter(pk=pk).update(heartbeat_at=now)
        wake(TASK, str(pk))
    for forgotten in Upload.objects.filter(heartbeat_at__lt=now - KEEP):
        forgotten.path.unlink(missing_ok=True)
        forgotten.delete()
