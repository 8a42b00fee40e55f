"""One row of Metric Configuration."""

from collections.abc import Sequence
from typing import Any

from django import forms

from tags.offline import windows
from tags.offline.logic import METRIC_DESCRIPTION_LENGTH, Metric
from workbench.catalog.lookups import takes_lookup
from workbench.engine.names import NAME_LENGTH
from workbench.engine.plan import Function
from workbench.engine.types import Field
from workbench.ui.forms import Form

FUNCTIONS = {
    Function.COUNT: "Count",
    Function.COUNT_DISTINCT: "Distinct count",
    Function.SUM: "Sum",
    Function.AVG: "Average",
    Function.MAX: "Max",
    Function.MIN: "Min",
}
USUAL_WINDOWS = [(str(days), windows.describe(days)) for days in (1, 7, 15, 30)]
PERIODS = ("week", "month", "quarter", "year")
CUSTOM_WINDOWS = [
    ("days", "Previous N days…"),
    ("back", "From A to B days back…"),
    *(
        (f"{which}_{period}", f"{which.title()} {period}")
        for which in ("this", "previous")
        for period in PERIODS
    ),
    ("all", "All history"),
]


def value_types(fields: Sequence[Field]) -> dict[str, dict[str, Any]]:
    """For each field, the functions that it offers and what they give. The page draws its rows from this."""

    def offer(field: Field, function: Function) -> dict[str, Any]:
        result = function.result(field.type)
        return {"type": str(result), "takesLookup": takes_lookup(result)}

    return {f.name: {fn: offer(f, fn) for fn in FUNCTIONS if fn.accepts(f.type)} for f in fields}


def field_choices(fields: Sequence[Field], chosen: str | None = None) -> list[tuple[str, str]]:
    """Keeps a choice that the table lacks, so that changing the table loses nothing."""
    choices = [("", "Choose…"), *((field.name, f"{field.name} · {field.type}") for field in fields)]
    return (
        choices
        if not chosen or chosen in dict(choices)
        else [*choices, (chosen, f"{chosen} · not usable here")]
    )


class MetricForm(Form):
    field = forms.ChoiceField(label="Statistical Field", error_messages={"required": "Choose a field."})
    function = forms.ChoiceField(label="Statistical Function", choices=FUNCTIONS.items())
    window = forms.ChoiceField(
        label="Time Window", choices=[*USUAL_WINDOWS, ("Custom", CUSTOM_WINDOWS)], initial="7"
    )
    days = forms.IntegerField(label="Days", required=False, min_value=1, max_value=windows.MAX_DAYS)
    start = forms.IntegerField(
        label="From days back", required=False, min_value=0, max_value=windows.MAX_DAYS
    )
    end = forms.IntegerField(label="To days back", required=False, min_value=0, max_value=windows.MAX_DAYS)
    name = forms.CharField(
        label="Metric Name", max_length=NAME_LENGTH, error_messages={"required": "Name it."}
    )
    description = forms.CharField(max_length=METRIC_DESCRIPTION_LENGTH, required=False)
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
            case windows.ThisPeriod() | windows.PreviousPeriod():
                [(which, period)] = values["window"].items()
                values["window"] = f"{which}_{period}"
        return {f"{key}-{name}": str(value) for name, value in values.items()}

    def clean(self) -> None:
        needed = {"days": ["days"], "back": ["start", "end"]}.get(self.cleaned_data.get("window", ""), [])
        for name in ("days", "start", "end"):
            if name not in needed or not self.dated:
                self.errors.pop(name, None)
            elif self.cleaned_data.get(name) is None and not self.has_error(name):
                self.add_error(name, "Enter a number of days.")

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
            case [which, period]:
                return {which: period}
            case [days] if days.isdecimal():
                return int(days)
            case _:
                return "all"
