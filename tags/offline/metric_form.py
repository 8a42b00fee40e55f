"""One row of Metric Configuration."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.functional import lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.calendars.days import LABEL_LENGTH
from tags.offline import windows
from tags.offline.calendar_windows import MAX_DATES, Labelled, Workdays
from tags.offline.logic import METRIC_DESCRIPTION_LENGTH, Metric
from workbench.catalog.lookups import takes_lookup
from workbench.engine.names import NAME_LENGTH
from workbench.engine.plan import Function
from workbench.engine.types import Field
from workbench.ui.forms import Form, OpenChoiceField
from workbench.ui.words import Words

FUNCTIONS = {
    Function.COUNT: _("Count"),
    Function.COUNT_DISTINCT: _("Distinct count"),
    Function.SUM: _("Sum"),
    Function.AVG: _("Average"),
    Function.MAX: _("Max"),
    Function.MIN: _("Min"),
}
USUAL_WINDOWS = [(str(days), lazy(windows.describe, str)(days)) for days in (1, 7, 15, 30)]
CUSTOM_WINDOWS = [
    ("days", _("Previous N days…")),
    ("back", _("From A to B days back…")),
    *windows.CALENDAR_PERIODS.items(),
    ("workdays", _("Last N workdays…")),
    ("labelled", _("Last N labelled dates…")),
    ("all", _("All history")),
]
# For each window that has them, its own fields and what to say if one is left empty.
_DAYS = _("Enter a number of days.")
_ON_CALENDAR: dict[str, Words] = {
    "count": _("Enter how many dates count."),
    "window_calendar": _("Choose a calendar."),
}
WINDOW_FIELDS: dict[str, dict[str, Words]] = {
    "days": {"days": _DAYS},
    "back": {"start": _DAYS, "end": _DAYS},
    "workdays": _ON_CALENDAR,
    "labelled": _ON_CALENDAR | {"window_label": ""},
}


def value_types(fields: Sequence[Field]) -> dict[str, dict[str, Any]]:
    """For each field, the functions that it offers and what they give. The page draws its rows from this."""

    def offer(field: Field, function: Function) -> dict[str, Any]:
        result = function.result(field.type)
        return {"type": str(result), "takesLookup": takes_lookup(result)}

    return {f.name: {fn: offer(f, fn) for fn in FUNCTIONS if fn.accepts(f.type)} for f in fields}


def field_choices(fields: Sequence[Field], chosen: str | None = None) -> list[tuple[str, str]]:
    """Keeps a choice that the table lacks, so that changing the table loses nothing."""
    choices = [("", gettext("Choose…")), *((field.name, f"{field.name} · {field.type}") for field in fields)]
    return (
        choices
        if not chosen or chosen in dict(choices)
        else [*choices, (chosen, gettext("{chosen} · not usable here").format(chosen=chosen))]
    )


class MetricForm(Form):
    field = forms.ChoiceField(label=_("Statistical Field"), error_messages={"required": _("Choose a field.")})
    function = forms.ChoiceField(label=_("Statistical Function"), choices=FUNCTIONS.items())
    window = forms.ChoiceField(
        label=_("Time Window"), choices=[*USUAL_WINDOWS, (_("Custom"), CUSTOM_WINDOWS)], initial="7"
    )
    days = forms.IntegerField(label=_("Days"), required=False, min_value=1, max_value=windows.MAX_DAYS)
    start = forms.IntegerField(
        label=_("From days back"), required=False, min_value=0, max_value=windows.MAX_DAYS
    )
    end = forms.IntegerField(label=_("To days back"), required=False, min_value=0, max_value=windows.MAX_DAYS)
    count = forms.IntegerField(label=_("Number of dates"), required=False, min_value=1, max_value=MAX_DATES)
    window_label = forms.CharField(label=_("Date label"), required=False, max_length=LABEL_LENGTH)
    # The page fetches the choices, and the logic's own check refuses a calendar that there is not.
    window_calendar = OpenChoiceField(
        label=_("Calendar"), required=False, choices=[("", "")], widget=forms.Select
    )
    name = forms.CharField(
        label=_("Metric Name"), max_length=NAME_LENGTH, error_messages={"required": _("Name it.")}
    )
    description = forms.CharField(
        label=_("Description"), max_length=METRIC_DESCRIPTION_LENGTH, required=False
    )
    lookup = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, key: str, values: dict[str, Any], fields: Sequence[Field], dated: bool, validate: bool
    ) -> None:
        own = {name: values[f"{key}-{name}"] for name in self.base_fields if f"{key}-{name}" in values}
        super().__init__(values if validate else None, initial=own, prefix=key)
        self.dated = dated
        self.offer("field", field_choices(fields, own.get("field")))

    @staticmethod
    def values_of(key: str, metric: Metric) -> dict[str, Any]:
        values = metric.model_dump(mode="json", exclude_none=True)
        match metric.window:
            case int(days) if str(days) not in dict(USUAL_WINDOWS):
                values |= {"window": "days", "days": days}
            case windows.DaysBack(start=start, end=end):
                values |= {"window": "back", "start": start, "end": end}
            case Workdays(workdays=count, calendar=calendar):
                values |= {"window": "workdays", "count": count, "window_calendar": calendar}
            case Labelled(labelled=count, label=label, calendar=calendar):
                values |= {"window": "labelled", "count": count, "window_calendar": calendar}
                values["window_label"] = label or ""
            case windows.ThisPeriod() | windows.PreviousPeriod():
                [(which, period)] = values["window"].items()
                values["window"] = f"{which}_{period}"
        return {f"{key}-{name}": str(value) for name, value in values.items()}

    def clean(self) -> None:
        needed = WINDOW_FIELDS.get(self.cleaned_data.get("window", ""), {})
        for name in ("days", "start", "end", "count", "window_label", "window_calendar"):
            if name not in needed or not self.dated:
                self.errors.pop(name, None)
            elif needed[name] and self.cleaned_data.get(name) in (None, "") and not self.has_error(name):
                self.add_error(name, needed[name])

    def metric(self) -> dict[str, Any]:
        """A field that is marked gets a stand-in, so that the others can still be checked."""
        data = self.cleaned_data
        return {name: data.get(name, "") for name in ("name", "field", "description")} | {
            "function": Function(data.get("function", Function.COUNT)),
            "window": self._window() if self.dated else "all",
            "lookup": data.get("lookup") or None,
        }

    def _window(self) -> object:
        data = self.cleaned_data
        match data.get("window", "all").split("_"):
            case ["days"]:
                return data.get("days", "all")
            case ["back"]:
                return (
                    {"from": data["start"], "to": data["end"]} if {"start", "end"} <= data.keys() else "all"
                )
            case ["workdays" | "labelled" as which] if {"count", "window_calendar"} <= data.keys():
                window = {which: data["count"], "calendar": data["window_calendar"]}
                label = which == "labelled" and data.get("window_label")
                return window | {"label": label} if label else window
            case [which, period]:
                return {which: period}
            case [days] if days.isdecimal():
                return int(days)
            case _:
                return "all"
