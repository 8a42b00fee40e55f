"""A parameter's value is the run's, else the node's, the workflow's, or the global one."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

from django.utils.translation import gettext
from pydantic import AfterValidator, BeforeValidator

from scheduling.models import GlobalParameter
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros, is_parameter, macros_in, parameters_in
from workbench.engine.names import NAME_LENGTH
from workbench.engine.values import value_text
from workbench.projects import access
from workbench.projects.models import User

VALUE_LENGTH = 10_000


def check_name(name: str) -> str:
    if not is_parameter(name) or len(name) > NAME_LENGTH:
        raise UserError(
            gettext(
                "“{name}” cannot name a parameter. Use up to {name_length} letters, digits and underscores "
                "that do not spell a time macro, such as bizdate or yyyy."
            ).format(name=name[:80], name_length=NAME_LENGTH)
        )
    return name


def check_value(value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str | int | float | Decimal | date):
        raise UserError(gettext("A parameter has one value: a text, a number or a date."))
    if len(text := value_text(value)) > VALUE_LENGTH:
        raise UserError(
            gettext("A value has at most {value_length:,} characters; this has {count:,}.").format(
                value_length=VALUE_LENGTH, count=len(text)
            )
        )
    if inner := parameters_in(text):
        raise UserError(
            gettext("A value can hold time macros, but no parameter such as ${{{inner}}}.").format(
                inner=inner[0]
            )
        )
    Macros(date(2000, 1, 1)).expand(text)
    return text


Parameters = dict[
    Annotated[str, AfterValidator(check_name)], Annotated[str | None, BeforeValidator(check_value)]
]
"""One with no value must get it from the run."""


def defaults(declared: Mapping[str, str] | None = None) -> dict[str, str]:
    """With their time macros still in them. Restricted ones are among them, so these are not for showing."""
    return dict(GlobalParameter.objects.values_list("name", "value")) | dict(declared or {})


def withheld_from(readers: Collection[User]) -> frozenset[str]:
    """The restricted global parameters that any of them may not use; with no readers, all."""
    restricted = GlobalParameter.objects.filter(restricted=True)
    allowed = restricted if readers else restricted.none()
    for reader in readers:
        allowed = access.restrict(allowed, reader, access.Action.READ)
    return frozenset(restricted.exclude(pk__in=allowed).values_list("name", flat=True))


def secrets_among(names: Collection[str]) -> list[str]:
    """Those that are restricted, as macros. What is made with one is restricted too."""
    return [f"${{{name}}}" for name in sorted(withheld_from([]).intersection(names))] if names else []


def macros_for(
    day: date,
    planned_at: datetime | None = None,
    given: Mapping[str, str] | None = None,
    declared: Mapping[str, str] | None = None,
    readers: Collection[User] = (),
) -> Macros:
    """What a run gives is taken as it is. A restricted parameter has a value only if `readers` may use it."""
    times, withheld = Macros(day, planned_at), withheld_from(readers).difference(declared or (), given or ())
    values = {name: times.expand(value) for name, value in defaults(declared).items() if name not in withheld}
    return replace(times, parameters=values | dict(given or {}), withheld=withheld)


def macros_to_check(day: date, declared: Mapping[str, str] | None = None) -> Macros:
    """For work on structures, whose findings anyone may see: restricted values are left to the run."""
    macros = macros_for(day, declared=declared)
    return replace(macros, pending=macros.withheld)


def unset_in(expandable: object, declared: Mapping[str, str] | None = None) -> list[str]:
    names = parameters_in(expandable)
    known = defaults(declared) if names else {}
    return [name for name in names if name not in known]


def follows_date(expandable: object, given: Mapping[str, str], declared: Mapping[str, str]) -> bool:
    """Whether it expands to something else on another date."""
    names = parameters_in(expandable)
    known = defaults(declared) if names else {}
    values = [known.get(name) for name in names if name not in given]
    return any(macro[1] not in names for macro in macros_in([expandable, values]))
