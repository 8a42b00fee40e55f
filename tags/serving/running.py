"""Starting a run with a key, and reading its state."""

from datetime import date
from typing import Any

from scheduling import reasons, runs
from scheduling.models import Run
from tags.serving import keys
from tags.serving.models import Key
from workbench.engine.errors import UserError
from workbench.projects import access


def start(key: Key, code: str, day: date | None, parameters: dict[str, str]) -> dict[str, Any]:
    keys.require(key, Key.Ability.RUNS)
    job = access.find(key.reach(), key.maker, key.project.code, code)
    runs.require_runnable(key.maker, job)
    if unknown := sorted(parameters.keys() - set(runs.parameters_of(job))):
        raise UserError(f"parameters: {job} has no parameter “{unknown[0]}”.")
    order = runs.RunOrder(day or job.project.yesterday(), parameters=parameters)
    return state(key, runs.start_run(key.maker, job, order).pk)


def state(key: Key, run_id: int) -> dict[str, Any]:
    keys.require(key, Key.Ability.RUNS)
    if (run := runs.visible_runs(key.maker).filter(pk=run_id, job__in=key.reach()).first()) is None:
        raise access.NotFound(f"This key reaches no run {run_id}.")
    return {
        "id": run.pk,
        "job": run.job.code,
        "business_date": run.business_date,
        "state": run.state,
        "finished": not run.is_open,
        "started_at": run.started_at,
        "finished_at": run.finished_at,
        "message": _message(key, run),
    }


def _message(key: Key, run: Run) -> str:
    if run.is_open:
        return " ".join(reason.text for reason in reasons.reasons(key.maker, run))
    held = run.written.exclude(held="", withdrawn="").first()
    return f"{runs.outcome(key.maker, run)} {held.refusal if held else ''}".strip()
