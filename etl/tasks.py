from celery import shared_task

from etl.models import LongPreview, SqlTrial
from etl.sql import trials
from scheduling import errands


@shared_task
def finish_preview(preview_id: str) -> None:
    from etl.canvas.long_previews import finish  # The data stack is imported after the fork.

    finish(preview_id)


@shared_task
def try_sql(trial_id: str) -> None:
    errands.carry_out(SqlTrial, trial_id, trials.work)


@shared_task
def sweep_previews() -> None:
    errands.sweep(LongPreview)
    errands.sweep(SqlTrial)
