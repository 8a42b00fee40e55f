"""A schedule condition on a cross-node parameter is decided once the upstream jobs have finished."""

from datetime import datetime
from typing import Any

from scheduling.day_conditions import tested_parameters
from scheduling.models import Run
from scheduling.passing import senders, values
from scheduling.schedules import RunType
from workbench.engine.errors import UserError


def instead_of_working(run: Run, now: datetime) -> dict[str, Any]:
    """The changes to a run that is ready, if it is not to be queued. One that was resumed goes on."""
    if run.trigger not in Run.AUTOMATIC or run.backfill_id or run.attempt or run.type != RunType.NORMAL:
        return {}
    timetable = run.job.timetable
    if timetable is None or not (names := tested_parameters(timetable.schedule)):
        return {}
    try:
        received = list(values.from_upstream(run, names))
        for source in (source for each in received for source in each.sources()):
            values.answer_for(run, run.job.runner, source)
    except UserError as error:
        return {"state": Run.State.FAILED, "error": str(error), "finished_at": now}
    Run.objects.filter(pk=run.pk).update(received=values.noted(received))
    defaults = senders.defaults(run.definition)
    verdict = timetable.verdict(run.business_date, {each.name: each.value for each in received}, defaults)
    if verdict.error:
        return {"state": Run.State.FAILED, "error": verdict.error, "finished_at": now}
    if verdict.type is RunType.DRY_RUN:
        return {"state": Run.State.SUCCEEDED, "type": verdict.type, "note": verdict.note, "finished_at": now}
    if verdict.type is RunType.PAUSED:
        return {
            "state": Run.State.PAUSED,
            "type": verdict.type,
            "note": verdict.note,
            "paused_with_job": False,
        }
    return {}
