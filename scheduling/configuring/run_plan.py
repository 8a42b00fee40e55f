"""A month of a timetable, as the Scheduling Run Plan draws it."""

from calendar import monthrange
from datetime import date
from typing import Any

from django.utils.translation import gettext, pgettext
from django.utils.translation import gettext_lazy as _

from scheduling.configuring.choices import NAMED_VALUES
from scheduling.day_conditions import CALENDAR_FIELDS, DATE_FIELDS
from scheduling.timetable import DAY, Timetable
from workbench.engine.conditions import Node, Op, Test, members
from workbench.ui.conditions import in_words

_TYPES = {field.name: field.type for field in DATE_FIELDS + CALENDAR_FIELDS}
_FACTS = {
    "workday": (_("it is not a workday"), _("it is a workday")),
    "holiday": (_("it is not a holiday"), _("it is a holiday")),
    "month_end": (_("it is not the last day of the month"), _("it is the last day of the month")),
}


def month_plan(timetable: Timetable, month: date, by_run_date: bool) -> list[dict[str, Any]]:
    days = (month.replace(day=day + 1) for day in range(monthrange(month.year, month.month)[1]))
    return [{"date": day} | _instances(timetable, day - DAY if by_run_date else day) for day in days]


def _instances(timetable: Timetable, business_date: date) -> dict[str, Any]:
    times = [f"{run_at.astimezone(timetable.zone):%H:%M}" for run_at in timetable.planned(business_date)]
    dates = {"businessDate": business_date, "runDate": business_date + DAY, "times": times}
    if not times and not (timetable.schedule.on_data and timetable.covers(business_date)):
        return dates
    verdict = timetable.verdict(business_date)
    told = dates | {"type": verdict.type, "error": verdict.error, "isOpen": verdict.is_open}
    if condition := verdict.condition:
        calendar = (
            " " + gettext("in {calendar}").format(calendar=condition.calendar) if condition.calendar else ""
        )
        told |= {
            "condition": _words(condition.when) + calendar,
            "conditionName": condition.name,
        }
    return told


def _words(node: Node, nested: bool = False) -> str:
    if not isinstance(node, Test):
        key, children = members(node)
        joined = (
            pgettext("between conditions", " and ")
            if key == "all"
            else pgettext("between conditions", " or ")
        ).join(_words(child, True) for child in children)
        return f"({joined})" if nested and len(children) > 1 else joined
    if node.field in _FACTS and node.op in (Op.EQ, Op.NE) and list(node.texts) in (["true"], ["false"]):
        return str(_FACTS[node.field][(node.texts[0] == "true") == (node.op is Op.EQ)])
    names = {str(value): str(name) for value, name in NAMED_VALUES.get(node.field, [])}
    said = [names.get(text) or text for text in node.texts]
    return in_words(node.model_copy(update={"value": said}), _TYPES)
