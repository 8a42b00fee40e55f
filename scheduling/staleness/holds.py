"""Whether a run's sources have the days that its job's `data` rules ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Max

from scheduling.context import RunContext
from scheduling.kinds import DatedInput
from scheduling.models import Run
from scheduling.staleness.days import DAY, Span, covers, day_of, each_day, name_days
from workbench.catalog import reading
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.expressions import And, Column, Compare, Expression, Or
from workbench.engine.plan import Aggregate, Filter, Limit, Plan, Project
from workbench.engine.types import DATE
from workbench.ui.words import in_english

USUAL_DAYS = 7


@dataclass(frozen=True)
class Lack:
    text: str
    seen_version: int
    """The source's last commit when it was looked at. Only a later one can bring what it lacks."""


def missing_data(context: RunContext) -> Lack | None:
    run, definition = context.run, context.run.revision.definition
    wants_day = definition.data.wait_for_day and run.trigger == Run.Trigger.SCHEDULE
    if run.waived or not (wants_day or definition.data.complete_window):
        return None
    for dated in run.job.kind.dated_inputs(definition, run.business_date):
        if lack := _lack(context, dated, wants_day, definition.data.complete_window):
            return lack
    return None


@in_english()
def _lack(context: RunContext, dated: DatedInput, wants_day: bool, wants_window: bool) -> Lack | None:
    """A source that has no version or no such date field is left to the run, which says what is wrong."""
    day, (dataset, _, as_of) = context.run.business_date, context.find(dated.reference)
    # Taken before the rows, so that a commit in between brings another look.
    seen = dataset.stored.versions.aggregate(last=Max("pk"))["last"] or 0
    try:
        source = context.open(dataset, as_of).relation
    except reading.NoRows:
        return None
    if (row_day := day_of(source, dated.field, dated.format)) is None:
        return None
    days = _Days(source.plan, row_day, context.stage.budget)
    if wants_window and (missing := days.missing(dated.spans)):
        return Lack(
            f"{dataset} has no rows for {name_days(missing)}, and the job requires a complete window.", seen
        )
    if (
        wants_day
        and covers(dated.spans, day)
        and not days.has(day)
        and not days.missing([(day - USUAL_DAYS * DAY, day - DAY)])
    ):
        return Lack(
            f"{dataset} has no rows for {day}, though it has for each of the seven days before.", seen
        )
    return None


class _Days:
    """Reads the date field alone, and only in the files whose bounds allow the days in question."""

    def __init__(self, source: Plan, row_day: Expression, budget: Budget) -> None:
        self._day, self._budget = Column.new(DATE), budget
        self._rows = Project(source, ((self._day, row_day),))

    def has(self, day: date) -> bool:
        return bool(self._fetch(Limit(self._within([(day, day)]), 1), Engine.PANDAS))

    def missing(self, spans: Sequence[Span]) -> list[date]:
        """All history begins on its first day with rows."""
        found = self._fetch(Aggregate(self._within(spans), (self._day,), ()), Engine.DUCKDB)
        wanted = (each_day(first or min({last, *found}), last) for first, last in spans)
        return [day for days in wanted for day in days if day not in found]

    def _within(self, spans: Sequence[Span]) -> Plan:
        tests = (
            And((Compare("ge", self._day, first or date.min), Compare("le", self._day, last)))
            for first, last in spans
        )
        return Filter(self._rows, Or(tuple(tests)))

    def _fetch(self, plan: Plan, engine: Engine) -> set[date]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        return {day for (day,) in rows(plan, engine, self._budget)}
