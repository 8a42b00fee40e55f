"""A schedule's conditions, which test the business date and cross-node parameters."""

import operator
import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.calendars.days import Calendar, FindCalendar
from scheduling.calendars.national import National
from scheduling.schedules import Schedule, ScheduleCondition
from workbench.engine.conditions import Node, Op, Test, members
from workbench.engine.errors import Finding, Invalid, Place, UserError
from workbench.engine.expressions import And, Column, Compare, Expression, In, IsNull, Match, Not, Or
from workbench.engine.macros import Macros
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, DATE, INTEGER, TEXT, Field, Type, decimal
from workbench.engine.values import Value, parse_number, parse_value
from workbench.ui.words import term

DATE_FIELDS = (
    Field("date", DATE),
    Field("month", INTEGER),
    Field("weekday", INTEGER),
    Field("day", INTEGER),
    Field("month_end", BOOLEAN),
)
CALENDAR_FIELDS = (Field("workday", BOOLEAN), Field("holiday", BOOLEAN), Field("label", TEXT))
_FACTS = {field.name for field in DATE_FIELDS + CALENDAR_FIELDS}
_NUMBER = decimal(38, 12)
_TEXT_TESTS = {"contains": operator.contains, "starts_with": str.startswith, "ends_with": str.endswith}
_RANGES = {
    "month": (12, _("A month is from 1 to 12")),
    "day": (31, _("A day of the month is from 1 to 31")),
    "weekday": (7, _("A weekday is from 1 for Monday to 7 for Sunday")),
}


def parameters_in_test(node: Node) -> list[str]:
    """Whatever is no fact of the date is taken for a cross-node parameter."""
    if isinstance(node, Test):
        return [] if node.field in _FACTS else [node.field]
    return [name for child in members(node)[1] for name in parameters_in_test(child)]


def tested_parameters(schedule: Schedule | None) -> list[str]:
    conditions = schedule.conditions if schedule else []
    return list(dict.fromkeys(name for each in conditions for name in parameters_in_test(each.when)))


def parameter_fields(defaults: Mapping[str, str]) -> tuple[Field, ...]:
    """A parameter has the type of its default."""
    return tuple(Field(name, _type_of(text)) for name, text in defaults.items() if name not in _FACTS)


def _type_of(default: str) -> Type:
    spellings = {
        r"-?(0|[1-9][0-9]*)(\.[0-9]+)?": _NUMBER,
        r"[0-9]{4}-[0-9]{2}-[0-9]{2}": DATE,
        r"true|false": BOOLEAN,
    }
    text = Macros(date(2000, 1, 1)).expand(default)
    return next((type for pattern, type in spellings.items() if re.fullmatch(pattern, text)), TEXT)


def _day_with(defaults: Mapping[str, str]) -> Relation:
    return Relation.scan(DATE_FIELDS + CALENDAR_FIELDS + parameter_fields(defaults))


def _needs_calendar(node: Node) -> bool:
    if isinstance(node, Test):
        return any(node.field == field.name for field in CALENDAR_FIELDS)
    return any(map(_needs_calendar, members(node)[1]))


def _impossible(node: Node, calendar: Calendar | None, place: Place) -> Iterator[Finding]:
    """A custom calendar may yet be given any label."""
    if not isinstance(node, Test):
        key, children = members(node)
        for at, child in enumerate(children):
            yield from _impossible(child, calendar, (*place, key, at))
        return
    names_label = node.field == "label" and node.op in (Op.EQ, Op.NE, Op.IN, Op.NOT_IN)
    for text in node.texts:
        if node.field in _RANGES and text.removeprefix("-").isdecimal():
            greatest, rule = _RANGES[node.field]
            if not 1 <= float(text) <= greatest:
                yield Finding(place, gettext("{rule}, not {text}.").format(rule=rule, text=text))
        elif names_label and text and isinstance(calendar, National) and not calendar.has_label(text):
            known = ", ".join(f"“{label}”" for label in calendar.labels())
            yield Finding(
                place,
                gettext("{code} has no label “{text}”. It has {known}.").format(
                    code=calendar.code, text=text, known=known
                ),
            )


def check_conditions(
    schedule: Schedule, find_calendar: FindCalendar, defaults: Mapping[str, str] | None = None
) -> Iterator[Finding]:
    """Without the `defaults` of the parameters that the job receives, tests of those are left for later."""
    for at, condition in enumerate(schedule.conditions):
        try:
            if defaults is not None or not parameters_in_test(condition.when):
                bind(condition.when, _day_with(defaults or {}), Macros(date(2000, 1, 1)))
            calendar = find_calendar(condition.calendar) if condition.calendar else None
            if calendar is None and _needs_calendar(condition.when):
                raise UserError(gettext("Workdays, holidays and labels need a calendar. Choose one."))
            yield from _impossible(condition.when, calendar, ("conditions", at, "when"))
        except Invalid as invalid:
            yield from (finding.under("conditions", at, "when") for finding in invalid.findings)
        except UserError as error:
            yield Finding(("conditions", at, "calendar"), str(error))


def matches(
    condition: ScheduleCondition,
    day: date,
    find_calendar: FindCalendar,
    values: Mapping[str, str],
    defaults: Mapping[str, str],
) -> bool:
    facts: dict[str, Any] = {"date": day, "month": day.month, "weekday": day.isoweekday(), "day": day.day}
    facts["month_end"] = (day + timedelta(1)).day == 1
    if _needs_calendar(condition.when):
        facts |= vars(find_calendar(condition.calendar or "").day(day))
    # A day with no label has the empty one, so that “label is not Sale” holds on ordinary days.
    facts["label"] = facts.get("label") or ""
    tested = {name: defaults[name] for name in parameters_in_test(condition.when) if name in values}
    facts |= {field.name: _typed(field, values[field.name]) for field in parameter_fields(tested)}
    relation = _day_with(tested)
    row = {relation.column(name): value for name, value in facts.items()}
    return _holds(bind(condition.when, relation, Macros(day)), row)


def _typed(field: Field, text: str) -> Value:
    try:
        return parse_number(text) if field.type.is_number else parse_value(text, field.type)
    except UserError:
        noun = term("number") if field.type.is_number else field.type
        raise UserError(
            gettext("The value of ${{{name}}} is no {noun}, as its default is.").format(
                name=field.name, noun=noun
            )
        ) from None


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
