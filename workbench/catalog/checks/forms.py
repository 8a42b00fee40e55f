"""The dialog of one rule. Each check has its own controls, named `<check>_<key>`."""

from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from workbench.catalog.checks.definitions import (
    KEYS,
    MAX_DAYS,
    MAX_RECENT,
    RECENT,
    Check,
    RuleDefinition,
)
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.engine.values import value_text
from workbench.ui.forms import Form, Picker
from workbench.ui.words import Words


class ValuesField(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return True


def _picker(**attrs: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=_("Field"), required=False, widget=Picker(attrs))


def _number(label: Words, least: int, most: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=least, max_value=most)


class RuleForm(Form):
    check = forms.ChoiceField(
        label=pgettext_lazy("noun", "Check"), choices=[(each.value, each.label) for each in Check]
    )
    not_empty_field = _picker()
    unique_fields = forms.MultipleChoiceField(
        label=_("Fields"), required=False, widget=forms.SelectMultiple({"data-picker": True})
    )
    range_field = _picker()
    range_min = forms.CharField(label=_("At least"), required=False)
    range_max = forms.CharField(label=_("At most"), required=False)
    allowed_values_field = _picker()
    allowed_values_values = ValuesField(
        label=_("Values"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True, "data-create": True}),
    )
    row_count_below = _number(_("At most this % below"), 0, 99)
    row_count_above = _number(_("At most this % above"), 0, 1_000_000)
    row_count_last = _number(_("Median of the last"), 1, MAX_RECENT)
    freshness_field = _picker()
    freshness_days = _number(_("At most this many days old"), 0, MAX_DAYS)
    action = forms.ChoiceField(
        label=_("When it fails"),
        choices=[
            ("warn", _("Warn: write the rows, and tell the owner")),
            ("block", _("Block: write nothing")),
        ],
    )

    def __init__(self, data: Any, dataset: Dataset, initial: dict[str, Any]) -> None:
        usual = {"check": Check.NOT_EMPTY.value, "action": "warn", "freshness_days": 1}
        usual |= {"row_count_last": RECENT, "not_empty_field": dataset.fields[0].name}
        super().__init__(data, initial=usual | initial)
        for check, blank in (
            (Check.NOT_EMPTY, gettext("None: the dataset has at least one row")),
            (Check.RANGE, ""),
            (Check.ALLOWED_VALUES, ""),
            (Check.FRESHNESS, ""),
        ):
            names = [(each.name, each.name) for each in dataset.fields if check.accepts(each.type)]
            self.offer(f"{check}_field", [("", blank), *names])
        self.offer("unique_fields", [(each.name, each.name) for each in dataset.fields])
        self.suggest([])

    def suggest(self, values: list[str]) -> None:
        chosen = self["allowed_values_values"].value() or []
        self.offer("allowed_values_values", [(each, each) for each in dict.fromkeys([*chosen, *values])])

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not (check := data.get("check")):
            return data
        for name in list(self.errors):
            if name != "action" and not name.startswith(f"{check}_"):
                del self.errors[name]  # Its control is hidden.
        given = {key: data.get(f"{check}_{key}") for key in KEYS[Check(check)]}
        self.given = {key: value for key, value in given.items() if value not in (None, "", [])}
        if not self.errors:
            for key, advice in self._missing(Check(check)):
                self.add_error(f"{check}_{key}", advice)
        return data

    def _missing(self, check: Check) -> list[tuple[str, str]]:
        advice = {
            ("field",): gettext("Choose one."),
            ("fields",): gettext("Choose one or more."),
            ("values",): gettext("Choose or type one or more."),
            ("days",): gettext("Fill this in."),
            ("min", "max"): gettext("Fill in one end, or both."),
            ("below", "above"): gettext("Fill in one share, or both."),
        }
        return [(keys[0], advice[keys]) for keys in check.needs if self.given.keys().isdisjoint(keys)]

    def show(self, finding: Finding) -> None:
        super().show(finding.under(self.cleaned_data["check"]))

    def definition(self) -> RuleDefinition:
        """Raises `Invalid`."""
        data = self.cleaned_data
        return RuleDefinition.parse({"check": data["check"], "action": data["action"], **self.given})


def initial_for(rule: RuleDefinition) -> dict[str, Any]:
    own = {key: getattr(rule, key) for key in KEYS[rule.check]}
    if rule.values:
        own["values"] = list(map(value_text, rule.values))
    named = {f"{rule.check}_{key}": value for key, value in own.items()}
    return {"check": rule.check.value, "action": rule.action, **named}
