"""What a worker does with an upload: inspect it, or load it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from workbench.catalog.heartbeat import cause_of, heartbeat
from workbench.catalog.landing import Landed
from workbench.catalog.loading import Load
from workbench.catalog.models import Upload, Version
from workbench.catalog.orders import LoadOrder
from workbench.catalog.uploads import remove_files
from workbench.engine.errors import Stopped
from workbench.engine.reading.options import Ambiguous, Unread
from workbench.engine.reading.source import File, Reading
from workbench.engine.types import Field
from workbench.engine.values import Value, value_text

SAMPLE_ROWS = 20


def work_on(upload_id: str) -> None:
    upload = Upload.objects.filter(pk=upload_id).select_related("project", "user").first()
    if upload is None:
        return
    turn = Upload.objects.filter(pk=upload.pk, turn=upload.turn)
    if not turn.filter(state=Upload.State.QUEUED).update(
        state=Upload.State.WORKING, heartbeat_at=timezone.now()
    ):
        return
    claim = turn.filter(state=Upload.State.WORKING)
    outcome: dict[str, Any] = {}
    try:
        _attempt(upload, claim, outcome)
    except Exception as error:
        outcome["error"] = cause_of(error, upload)
        if isinstance(error, Ambiguous):
            outcome["question"] = {"option": error.option, "choices": error.choices}
        if isinstance(error, Unread) and error.sheets:
            outcome["inspection"] = {"sheets": error.sheets}
    claim.update(state=Upload.State.READY, loading=False, **outcome)


def _attempt(upload: Upload, claim: QuerySet[Upload], outcome: dict[str, Any]) -> None:
    """What it has put into `outcome` is shown even if a later step refuses."""

    def show_progress(share: float) -> None:
        if share - upload.progress >= 0.02:
            upload.progress = share
            claim.update(progress=share)

    def mark_loaded(version: Version) -> None:
        if not claim.update(state=Upload.State.LOADED, version=version):
            raise Stopped("The load was cancelled.")

    with heartbeat(claim) as budget:
        order = LoadOrder.parse(upload.order)
        order = order.model_copy(update={"options": order.options.model_copy(update={"spare_types": True})})
        more = list(map(File, upload.paths[1:], upload.more))
        load = Load(
            upload.user, upload.project.code, upload.path, upload.filename, order, budget, show_progress, more
        )
        merges, premise = order.mode in ("upsert", "partitions"), load.premise
        # Stored rows go only once the user has seen how many.
        if upload.loading and (not merges or upload.inspection.get("premise") == premise):
            load.run(on_commit=mark_loaded)
            remove_files(upload.paths)
            return
        with load.open() as reading:
            outcome["inspection"] = _inspect(reading)
            load.check(reading)
            if merges:
                outcome["inspection"] |= {"changes": _changes(load.rehearse(reading)), "premise": premise}


def _inspect(reading: Reading) -> dict[str, Any]:
    return _shown(reading.fields, reading.head(SAMPLE_ROWS)) | {
        "rows": reading.rows,
        "notes": reading.notes,
        "detected": reading.detected,
        "sheets": reading.sheets,
    }


def _changes(landed: Landed) -> dict[str, Any]:
    return asdict(landed.counts) | _shown(landed.content.fields, landed.removed)


def _shown(fields: Sequence[Field], rows: Sequence[tuple[Value | None, ...]]) -> dict[str, Any]:
    return {
        "schema": [[field.name, str(field.type)] for field in fields],
        "sample": [[None if value is None else value_text(value) for value in row] for row in rows],
    }
