"""A schedule's conditions, which test the business date."""

import operator
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from scheduling.calendars.days import FindCalendar
from scheduling.schedules import Schedule, ScheduleCondition
from workbench.engine.conditions import Node, Test, members
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.expressions import And, Column, Compare, Expression, In, IsNull, Match, Not, Or
from workbench.engine.macros import Macros
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, DATE, INTEGER, TEXT, Field

DATE_FIELDS = (
    Field("date", DATE),
    Field("month", INTEGER),
    Field("weekday", INTEGER),
    Field("day", INTEGER),
    Field("month_end", BOOLEAN),
)
CALENDAR_FIELDS = (Field("workday", BOOLEAN), Field("holiday", BOOLEAN), Field("label", TEXT))
_DAY = Relation.scan(DATE_FIELDS + CALENDAR_FIELDS)
_TEXT_TESTS = {"contains": operator.contains, "starts_with": str.startswith, "ends_with": str.endswith}


def _needs_calendar(node: Node) -> bool:
    if isinstance(node, Test):
        return any(node.field == field.name for field in CALENDAR_FIELDS)
    return any(map(_needs_calendar, members(node)[1]))


def check_conditions(schedule: Schedule, find_calendar: FindCalendar) -> Iterator[Finding]:
    for at, condition in enumerate(schedule.conditions):
        try:
            bind(condition.when, _DAY, Macros(date(2000, 1, 1)))
            if condition.calendar:
                find_calendar(condition.calendar)
            elif _needs_calendar(condition.when):
                raise UserError("Workdays, holidays and labels need a calendar. Choose one.")
        except Invalid as invalid:
            yield from (finding.under("conditions", at, "when") for finding in invalid.findings)
        except UserError as error:
            yield Finding(("conditions", at, "calendar"), str(error))


def matches(condition: ScheduleCondition, day: date, find_calendar: FindCalendar) -> bool:
    facts: dict[str, Any] = {"date": day, "month": day.month, "weekday": day.isoweekday(), "day": day.day}
    facts["month_end"] = (day + timedelta(1)).day == 1
    if _needs_calendar(condition.when):
        facts |= vars(find_calendar(condition.calendar or "").day(day))
    row = {_DAY.column(name): value for name, value in facts.items()}
    # A day with no label has the empty one, so that “label is not Sale” holds on ordinary days.
    row[_DAY.column("label")] = facts.get("label") or ""
    return _holds(bind(condition.when, _DAY, Macros(day)), row)


def _holds(test: Expression, row: Mapping[Column, Any]) -> bool:
    match test:
        case And() | Or():
            return (all if isinstance(test, And) else any)(_holds(operand, row) for operand in test.operands)
        case Not():
            return not _holds(test.operand, row)
        case Compare(operand=Column() as column):
            return getattr(operator, test.op)(row[column], test.value)
        case In(operand=Column() as column):
            return row[column] in test.values
        case Match(operand=Column() as column):
            return _TEXT_TESTS[test.op](row[column], test.text)  # type: ignore[operator]
    assert isinstance(test, IsNull)
    return False
