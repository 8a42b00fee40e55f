"""What the controls of Operations Configuration offer."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.utils.dates import MONTHS
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from scheduling.alerts.webhooks import webhook_choices
from scheduling.day_conditions import CALENDAR_FIELDS, DATE_FIELDS, parameter_fields
from scheduling.definitions import MAX_DAYS_BEFORE, Policy
from scheduling.schedules import WEEKDAYS, RunType
from workbench.engine.types import BOOLEAN
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.conditions import builder_config, field_config
from workbench.ui.words import Words

_MEANINGS = {
    "date": _("business date"),
    "month": _("of the year"),
    "weekday": _("of the week"),
    "day": _("of the month"),
    "month_end": _("last day"),
    "workday": _("by calendar"),
    "holiday": _("by calendar"),
    "label": _("by calendar"),
}
_POLICIES = {
    Policy.ALL: pgettext_lazy("policy", "All"),
    Policy.FIRST: pgettext_lazy("policy", "First"),
    Policy.LAST: pgettext_lazy("policy", "Last"),
    Policy.NEAREST_EARLIER: _("Nearest earlier"),
    Policy.NEAREST_LATER: _("Nearest later"),
}
_YES_OR_NO: list[tuple[Any, Words]] = [("true", _("Yes")), ("false", _("No"))]
NAMED_VALUES: dict[str, list[tuple[Any, Words]]] = {
    "month": list(MONTHS.items()),
    "weekday": list(enumerate(WEEKDAYS, 1)),
    "day": [(day, "") for day in range(1, 32)],
    "month_end": _YES_OR_NO,
    "workday": _YES_OR_NO,
    "holiday": _YES_OR_NO,
}


def choices(user: User, project: Project, passed: Mapping[str, str]) -> dict[str, Any]:
    """`passed` has the defaults of the upstream jobs' cross-node parameters."""
    fields = [
        field_config(field) | {"type": _MEANINGS[field.name], "values": NAMED_VALUES.get(field.name, [])}
        for field in DATE_FIELDS + CALENDAR_FIELDS
    ]
    for field in parameter_fields(passed):
        values = _YES_OR_NO if field.type == BOOLEAN else []
        fields.append(field_config(field) | {"type": gettext("cross-node parameter"), "values": values})
    # A grant on one job shows nothing of the project around it.
    is_member = access.role_in(user, project) is not None
    members = access.people().filter(memberships__project=project) if is_member else ()
    return {
        "builder": builder_config() | {"fields": fields},
        "weekdays": NAMED_VALUES["weekday"],
        "types": [
            (type, gettext("Normal Scheduling") if type is RunType.NORMAL else type.label) for type in RunType
        ],
        "policies": list(_POLICIES.items()),
        "people": [(member.username, str(member)) for member in members],
        "webhooks": webhook_choices(project) if is_member else [],
        "maxDaysBefore": MAX_DAYS_BEFORE,
        "runSeconds": settings.RUN_SECONDS,
    }
