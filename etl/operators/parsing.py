"""Reads an operator's settings, and words what is wrong with them for the form."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BeforeValidator, Field, ValidationError

from etl.operators import controls
from etl.operators.base import Operator, S
from etl.operators.controls import Choice, Conditions, Control, Lines, Selection
from workbench.engine.definitions import Name
from workbench.engine.errors import Finding, Invalid, Place, UserError, value_at
from workbench.engine.values import value_text
from workbench.ui.words import Words


def _as_text(value: object) -> object:
    return value_text(value) if isinstance(value, int | float | Decimal | date) else value


def whole_number(least: int) -> BeforeValidator:
    def read(value: object) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", text := str(value).strip()) or int(text) < least:
            raise UserError(
                gettext("Enter a whole number of {least} or more, not “{text}”.").format(
                    least=least, text=text[:80]
                )
            )
        return int(text)

    return BeforeValidator(read)


ValueText = Annotated[str, BeforeValidator(_as_text)]
"""A value as it was typed. It takes its field's type when the node is lowered."""
Filled = Annotated[str, Field(min_length=1)]
NewName = Annotated[Name, Field(min_length=1)]
Source = Annotated[str, Field(max_length=100_000, pattern=r"\S"), BeforeValidator(_as_text)]
"""A formula or a query. It is not trimmed, since findings point into it."""
Count = Annotated[int, whole_number(1)]

_PROMPTS: dict[type[Control], Words] = {
    controls.FieldChoice: _("Choose a field."),
    controls.FieldChoices: _("Choose at least one field."),
    controls.Selection: _("Choose at least one field to keep."),
    controls.DatasetChoice: _("Choose a dataset."),
    controls.Conditions: _("Add a condition."),
    controls.ValueChoice: _("Enter a value."),
    controls.ValueChoices: _("Add at least one value."),
}
_INNER_PROMPTS: dict[str | int, Words] = {
    "field": _("Choose a field."),
    "op": _("Choose a test."),
    "all": _("Add a condition."),
    "any": _("Add a condition."),
}


def parse_settings(operator: Operator[S], settings: dict[str, Any]) -> S:
    """Raises `Invalid`, with places within the settings as the form holds them."""
    form = operator.for_form(_without_nulls(settings))
    try:
        return operator.settings.parse(form)
    except Invalid as invalid:
        ranks: dict[Place, int] = {(control.key,): rank for rank, control in enumerate(operator.controls)}
        # An unknown key comes first: as a misspelling, it explains the rest.
        findings = sorted(invalid.findings, key=lambda finding: ranks.get(finding.place[:1], -1))
        raise Invalid(_reworded(finding, operator, form) for finding in findings) from None


def unknown_keys(operator: Operator, settings: dict[str, Any]) -> set[Place]:
    try:
        operator.settings.model_validate(operator.for_form(_without_nulls(settings)))
    except ValidationError as error:
        places = (detail["loc"] for detail in error.errors() if detail["type"] == "extra_forbidden")
        return {tuple(key for key in place if not str(key).startswith("<")) for place in places}
    return set()


def _without_nulls(data: Any) -> Any:
    """A setting that is null is one that is left out."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items() if value is not None}
    return [_without_nulls(item) for item in data] if isinstance(data, list) else data


def with_field_lines(settings: dict[str, Any], key: str) -> dict[str, Any]:
    """In the list at `key`, a definition file may write `{field: name}` as the name alone."""
    if not isinstance(lines := settings.get(key), list):
        return settings
    return settings | {key: [line if isinstance(line, dict) else {"field": line} for line in lines]}


def _reworded(finding: Finding, operator: Operator, form: dict[str, Any]) -> Finding:
    control, rest = _control_at(operator.controls, finding.place)
    given = value_at(form, finding.place)
    is_blank = given in (None, [], {}) or (isinstance(given, str) and not given.strip())
    if control and is_blank and not rest:
        return Finding(finding.place, _prompt(control))
    if isinstance(control, Conditions | Selection) and is_blank and rest[-1] in _INNER_PROMPTS:
        return Finding(finding.place, str(_INNER_PROMPTS[rest[-1]]))
    if isinstance(control, controls.Texts) and is_blank:
        return Finding(finding.place, gettext("Enter a name."))
    if isinstance(control, Choice) and not control.open:
        options = ", ".join(str(value) for value, _ in control.options)
        return Finding(
            finding.place,
            gettext("“{given}” is not one of the choices: {options}.").format(
                given=str(given)[:80], options=options
            ),
        )
    return finding


def _prompt(control: Control) -> str:
    if isinstance(control, Lines):
        return gettext("Add at least one {noun}.").format(noun=control.noun)
    said = gettext("Choose the {label}.") if isinstance(control, Choice) else gettext("Enter the {label}.")
    label = str(control.label)
    return str(_PROMPTS.get(type(control), said.format(label=label[0].lower() + label[1:])))


def _control_at(among: tuple[Control, ...], place: Place) -> tuple[Control | None, Place]:
    """The innermost control on the way to `place`, and the rest of the way."""
    control = next((each for each in among if (each.key,) == place[:1]), None)
    if isinstance(control, Lines) and len(place) > 2:
        return _control_at(control.controls, place[2:])
    return control, place[1:]
