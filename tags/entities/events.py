"""The rows of a dated table that lie in a window."""

from datetime import date

from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from scheduling.kinds import DatedInput
from tags.offline.logic import DateField
from tags.offline.lowering import among, check_date, with_day
from tags.offline.windows import Window, days_of
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.expressions import And, IsNull, Not
from workbench.engine.plan import Filter, Limit, Plan, Project
from workbench.engine.predicates import is_empty
from workbench.engine.relation import Relation


def rows_within(source: Relation, dated: DateField | None, window: Window, day: date) -> Plan:
    if dated is None:
        if window != "all":
            message = gettext("A window needs a date field. Choose one, or use all history.")
            raise Invalid([Finding(("window",), message)])
        return source.plan
    if findings := list(check_date(dated, source)):
        raise Invalid(finding.under("date") for finding in findings)
    rows, row_day = with_day(source, dated)
    return Filter(rows, among(row_day, days_of(window, day, find_calendar)))


def refuse_bad_dates(source: Relation, dated: DateField | None, engine: Engine, budget: Budget) -> None:
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.

    if dated is None or (spelled := source.column(dated.field)).type.is_temporal:
        return
    plan, row_day = with_day(source, dated)
    bad = Filter(plan, And((Not(is_empty(spelled)), IsNull(row_day))))
    for (value,) in rows(Limit(Project(bad, ((spelled, spelled),)), 1), engine, budget):
        raise UserError(
            gettext(
                "“{value}” in the field “{field}” is not a date in the format {format}. "
                "Choose the format that fits."
            ).format(value=str(value)[:80], field=dated.field, format=dated.format)
        )


def dated_input(reference: str, dated: DateField | None, window: Window, day: date) -> list[DatedInput]:
    if dated is None:
        return []
    spans = tuple((days.first, days.last) for days in days_of(window, day, find_calendar))
    return [DatedInput(reference, dated.field, dated.format, spans)]
