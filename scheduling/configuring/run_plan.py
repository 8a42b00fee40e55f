"""A month of a timetable, as the Scheduling Run Plan draws it."""

from calendar import monthrange
from datetime import date
from typing import Any

from scheduling.configuring.choices import NAMED_VALUES
from scheduling.day_conditions import CALENDAR_FIELDS, DATE_FIELDS
from scheduling.timetable import DAY, Timetable
from workbench.engine.conditions import Node, Test, members
from workbench.ui.conditions import in_words

_TYPES = {field.name: field.type for field in DATE_FIELDS + CALENDAR_FIELDS}


def month_plan(timetable: Timetable, month: date, by_run_date: bool) -> list[dict[str, Any]]:
    days = (month.replace(day=day + 1) for day in range(monthrange(month.year, month.month)[1]))
    return [{"date": day} | _instances(timetable, day - DAY if by_run_date else day) for day in days]


def _instances(timetable: Timetable, business_date: date) -> dict[str, Any]:
    times = [f"{run_at.astimezone(timetable.zone):%H:%M}" for run_at in timetable.planned(business_date)]
    dates = {"businessDate": business_date, "runDate": business_date + DAY, "times": times}
    if not times and not (timetable.schedule.on_data and timetable.covers(business_date)):
        return dates
    verdict = timetable.verdict(business_date)
    told = dates | {"type": verdict.type, "error": verdict.error}
    if condition := verdict.condition:
        calendar = f" in {condition.calendar}" if condition.calendar else ""
        told |= {
            "condition": in_words(_named(condition.when), _TYPES) + calendar,
            "conditionName": condition.name,
        }
    return told


def _named(node: Node) -> Node:
    """Good only for saying it: Sunday stands where 7 did."""
    if not isinstance(node, Test):
        key, children = members(node)
        return node.model_copy(update={key: list(map(_named, children))})
    names = {str(value): name for value, name in NAMED_VALUES.get(node.field, [])}
    return node.model_copy(update={"value": [names.get(text) or text for text in node.texts]})
