"""Exports that a worker writes. The right to read is checked when it starts, and again at each download."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext

from workbench.catalog import reading
from workbench.catalog.heartbeat import cause_of, heartbeat, silent_since
from workbench.catalog.models import Export
from workbench.catalog.waking import wake
from workbench.engine.disk import disk_errors
from workbench.projects import access
from workbench.projects.limits import Limits
from workbench.projects.models import User

TASK = "workbench.catalog.tasks.work_on_export"
KEEP = timedelta(days=1)
# About two seconds' work.
QUICK_CELLS = {"csv": 10_000_000, "parquet": 10_000_000, "xlsx": 200_000}


def is_long(snapshot: reading.Snapshot, format: str) -> bool:
    return snapshot.version.rows * len(snapshot.relation.fields) > QUICK_CELLS[format]


def request_export(
    user: User, snapshot: reading.Snapshot, format: str, names: bool, shape: dict[str, Any] | None = None
) -> Export:
    """Asking twice starts no second one."""
    what = {"user": user, "dataset": snapshot.dataset, "version": snapshot.version, "format": format}
    busy = Export.objects.filter(state__in=[Export.State.QUEUED, Export.State.WORKING])
    if export := busy.filter(names=names, shape=shape or {}, **what).first():
        return export
    export = Export.objects.create(names=names, shape=shape or {}, limits=snapshot.limits.dump(), **what)
    wake(TASK, str(export.pk))
    return export


def snapshot_of(export: Export) -> reading.Snapshot:
    snapshot = reading.read_version(export.user, export.dataset, export.version_id)
    if snapshot.limits != Limits.parse(export.limits):
        raise access.Forbidden(
            gettext("Your grants on {dataset} have changed. Export it again.").format(dataset=export.dataset)
        )
    if export.shape:
        return import_string(export.shape["by"])(export.user, snapshot, **export.shape["order"])
    return snapshot


def work_on(export_id: str) -> None:
    from workbench.catalog.exports import write_export  # The data stack is imported after the fork.

    mine = Export.objects.filter(pk=export_id)
    started = mine.filter(state=Export.State.QUEUED).update(
        state=Export.State.WORKING, heartbeat_at=timezone.now()
    )
    if not started or not (export := mine.first()):
        return
    claim, ready = mine.filter(state=Export.State.WORKING), False

    def show_progress(share: float) -> None:
        if share - export.progress >= 0.02:
            export.progress = share
            claim.update(progress=share)

    try:
        with (
            heartbeat(claim) as budget,
            disk_errors("The file could not be written"),
            export.path.open("wb") as out,
        ):
            write_export(
                export.user,
                snapshot_of(export),
                export.format,
                out,
                names=export.names,
                bom=True,
                budget=replace(budget, memory=settings.PREVIEW_BYTES),
                progress=show_progress,
            )
        ready = bool(claim.update(state=Export.State.READY))
    except Exception as error:
        claim.update(state=Export.State.FAILED, error=cause_of(error, export))
    if not ready:
        export.path.unlink(missing_ok=True)


def discard(export: Export) -> None:
    """Stops the work on it too."""
    path = export.path
    export.delete()
    path.unlink(missing_ok=True)


def sweep(now: datetime) -> None:
    silent = Export.objects.filter(heartbeat_at__lt=silent_since(now))
    silent.filter(state=Export.State.WORKING).update(
        state=Export.State.FAILED, error="The worker stopped while it was writing this file. Try again."
    )
    for pk in silent.filter(state=Export.State.QUEUED).values_list("pk", flat=True):
        Export.objects.filter(pk=pk).update(heartbeat_at=now)
        wake(TASK, str(pk))
    for expired in Export.objects.filter(heartbeat_at__lt=now - KEEP):
        discard(expired)
    # Those of a dataset or a user that was deleted have no record left.
    for path in settings.UPLOAD_ROOT.glob("*.export"):
        with suppress(FileNotFoundError):
            if not Export.objects.filter(pk=path.stem).exists():
                path.unlink()
