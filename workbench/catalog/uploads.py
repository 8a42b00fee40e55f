"""An upload's life, as the browser drives it. `upload_work` is the worker's half."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext

from workbench.catalog import intakes
from workbench.catalog.heartbeat import silent_since
from workbench.catalog.models import Dataset, Upload
from workbench.catalog.orders import LoadOrder
from workbench.catalog.waking import wake
from workbench.engine.disk import disk_errors
from workbench.engine.errors import UserError
from workbench.engine.names import NAME_LENGTH, suggest_code
from workbench.engine.reading.options import ReadLimits, ReadOptions
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, User

TASK = "workbench.catalog.tasks.work_on_upload"
KEEP = timedelta(days=7)


def receive(
    user: User, project: Project, file: UploadedFile, order: LoadOrder, more: Sequence[UploadedFile] = ()
) -> Upload:
    """It is read as the last file of its table was."""
    ReadLimits(file_bytes=settings.UPLOAD_BYTES).check_file(size := sum(f.size or 0 for f in (file, *more)))
    upload = Upload(project=project, user=user, filename=file.name or "", size=size)
    upload.more = [each.name for each in more]
    if table := meant_table(upload, order):
        order = remembered(order, table)
    upload.order = order.dump()
    try:
        with disk_errors(gettext("The file could not be stored, and nothing was changed")):
            for path, each in zip(upload.paths, (file, *more), strict=True):
                FileSystemStorage(settings.UPLOAD_ROOT).save(path.name, each)
    except UserError:
        remove_files(upload.paths)
        raise
    upload.save()
    wake(TASK, str(upload.pk))
    return upload


def writable_tables(upload: Upload) -> dict[str, Dataset]:
    loaded = upload.project.datasets.filter(derived=False).order_by("name")
    return {table.code: table for table in access.restrict(loaded, upload.user, Action.WRITE)}


def stem_of(upload: Upload) -> str:
    return upload.filename.split(".")[0][:NAME_LENGTH]


def meant_table(upload: Upload, order: LoadOrder) -> Dataset | None:
    """The one that was chosen, or else the one that the file is named after."""
    if order.mode == "new":
        return None
    tables, stem = writable_tables(upload), stem_of(upload)
    if order.code:
        return tables.get(order.code)
    namesakes = (table for table in tables.values() if table.name == stem)
    return next(namesakes, None) or tables.get(suggest_code(stem, ""))


def remembered(order: LoadOrder, table: Dataset) -> LoadOrder:
    """What the order itself says comes first."""
    options = ReadOptions.parse(intakes.last_order(table).options.dump() | order.options.dump())
    return order.model_copy(update={"options": options})


def remove_files(paths: Iterable[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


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
        raise UserError(gettext("This file is being loaded already."))
    upload.refresh_from_db()
    wake(TASK, str(upload.pk))


def discard(upload: Upload) -> bool:
    """Stops the work on it too. False if it has been loaded."""
    paths = upload.paths
    deleted, _ = Upload.objects.filter(pk=upload.pk).exclude(state=Upload.State.LOADED).delete()
    remove_files(paths)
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
        remove_files(forgotten.paths)
        forgotten.delete()
