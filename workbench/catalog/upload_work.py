"""What a worker does with an upload: inspect it, or load it."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from workbench.catalog.heartbeat import cause_of, heartbeat
from workbench.catalog.loading import Load
from workbench.catalog.models import Upload, Version
from workbench.catalog.orders import LoadOrder
from workbench.engine.errors import Stopped
from workbench.engine.reading.options import Ambiguous
from workbench.engine.values import value_text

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
    try:
        outcome = _attempt(upload, claim)
    except Ambiguous as error:
        outcome = {"error": str(error), "question": {"option": error.option, "choices": error.choices}}
    except Exception as error:
        outcome = {"error": cause_of(error, upload)}
    claim.update(state=Upload.State.READY, loading=False, **outcome)


def _attempt(upload: Upload, claim: QuerySet[Upload]) -> dict[str, Any]:
    def show_progress(share: float) -> None:
        if share - upload.progress >= 0.02:
            upload.progress = share
            claim.update(progress=share)

    def mark_loaded(version: Version) -> None:
        if not claim.update(state=Upload.State.LOADED, version=version):
            raise Stopped("The load was cancelled.")

    with heartbeat(claim) as budget:
        order = LoadOrder.parse(upload.order)
        load = Load(
            upload.user, upload.project.code, upload.path, upload.filename, order, budget, show_progress
        )
        if not upload.loading:
            return {"inspection": _inspect(load, upload.project.timezone)}
        load.run(on_commit=mark_loaded)
    upload.path.unlink(missing_ok=True)
    return {}


def _inspect(load: Load, timezone: str) -> dict[str, Any]:
    with load.open(timezone) as reading:
        return {
            "schema": [[field.name, str(field.type)] for field in reading.fields],
            "rows": reading.rows,
            "sample": [
                [None if v is None else value_text(v) for v in row] for row in reading.head(SAMPLE_ROWS)
            ],
            "notes": reading.notes,
            "detected": reading.detected,
        }
