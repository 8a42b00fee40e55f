"""A grant's limits and its end: as people give them, and in words."""

from datetime import date, datetime, time

from django.utils import timezone
from django.utils.translation import gettext

from workbench.engine.conditions import Node
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.macros import Macros, macros_in
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.projects.access import Grant
from workbench.projects.limits import Limits
from workbench.projects.models import Grantable
from workbench.ui.conditions import in_words

LATEST = date(2999, 12, 31)


def end_of(day: date | None, asset: Grantable) -> datetime | None:
    """The last moment of that day, in the zone of the object's project."""
    if day is None:
        return None
    zone = asset.granted_in.zone if asset.granted_in else timezone.get_default_timezone()
    if not timezone.localdate(timezone=zone) <= day <= LATEST:
        raise Invalid(
            [Finding(("until",), gettext("Choose today or a later day. For no end, leave it empty."))]
        )
    return datetime.combine(day, time.max, zone)


def last_day(held: Grant) -> date | None:
    project = held.asset.granted_in
    zone = project.zone if project else timezone.get_default_timezone()
    return timezone.localdate(held.expires_at, zone) if held.expires_at else None


def check_condition(condition: Node | None, asset: Grantable) -> None:
    if condition:
        if any(macros_in(condition.dump())):
            raise UserError(
                gettext("A row limit holds plain values. With a macro, a reader could choose the rows.")
            )
        bind(condition, Relation.scan(asset.grantable_fields), Macros(LATEST))


def columns_in_words(limits: Limits) -> str:
    return "" if limits.columns is None else ", ".join(sorted(limits.columns))


def rows_in_words(limits: Limits, asset: Grantable) -> str:
    types = {field.name: field.type for field in asset.grantable_fields}
    return in_words(condition, types) if (condition := limits.condition) else ""


def describe(held: Grant) -> dict[str, object]:
    """For a line of a table."""
    limits = {"columns": columns_in_words(held.limits), "rows": rows_in_words(held.limits, held.asset)}
    key = f"{held.asset._meta.model_name}:{held.asset.pk}:{held.user.pk}:{held.action}"
    return vars(held) | limits | {"until": last_day(held), "has_expired": held.has_expired, "key": key}
