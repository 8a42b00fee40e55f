"""Which runs may change things outside Tagloom."""

from scheduling.context import RunContext
from scheduling.models import Run
from workbench.engine.errors import Stopped


def may_deliver(run: Run) -> bool:
    """A trial's run is not saved."""
    return bool(run.pk) and not run.job.project.is_development


def require_live(context: RunContext) -> None:
    """Asked at the last moment, since what follows cannot be rolled back."""
    context.stage.budget.check()
    if not Run.objects.filter(
        pk=context.run.pk, attempt=context.run.attempt, state=Run.State.RUNNING
    ).exists():
        raise Stopped("The work was cancelled.")


def give_way(context: RunContext, place: str) -> None:
    context.gave_way_to = context.run.business_date
    context.log(f"{place} was left as it is: another run has delivered newer rows since this one began.")
