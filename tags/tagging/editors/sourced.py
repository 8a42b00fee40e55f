"""The methods that read a table, rather than other tags."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tags.models import Traits
from tags.offline import windows
from tags.offline.logic_form import LogicForm
from tags.offline.metric_form import field_choices
from tags.tagging.definition import MAX_TOP, PreferenceTag
from tags.tagging.editors.base import MethodForm, Values
from workbench.engine.errors import Finding
from workbench.projects.models import Project, User
from workbench.ui.words import Words

_WINDOWS = [
    ("days", _("Previous N days")),
    *windows.CALENDAR_PERIODS.items(),
    ("all", _("All history")),
]


class SourcedForm(MethodForm):
    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return LogicForm.values_of(None, project)

    def build(self, values: Values) -> None:
        code = self.job.code if self.job else ""
        self.table = table = LogicForm(self.user, self.project, code, values, self.is_bound)
        self.parts = [table]
        home = values.get("source_project") or self.project.code
        results = set(Traits.objects.filter(job__project__code=home).values_list("job__code", flat=True))
        offered: list[Any] = list(table["source"].field.widget.choices)
        table.offer("source", [each for each in offered if each[0] not in results - {values.get("source")}])
        table.offer(
            "date_field", [("", gettext("None")), *list(table["date_field"].field.widget.choices)[1:]]
        )
        table["date_field"].label, table["entity_field"].label = gettext("Date Field"), gettext("ID Field")

    @property
    def complaints(self) -> list[str]:
        return super().complaints if self.initial.get("source") else [gettext("Choose a table.")]

    def offer_fields(self, name: str, blank: Words = _("Choose…"), numbers: bool = False) -> None:
        fields = [field for field in self.table.source_fields if field.type.is_number or not numbers]
        self.offer(name, [("", blank), *field_choices(fields, self.initial.get(name))[1:]])

    def after(self, action: str) -> Values:
        return self.initial | self.table.preselect(action == "source")

    @property
    def inputs(self) -> list[str]:
        return [str(self.table.table)] if self.table.table else []

    def show(self, finding: Finding) -> None:
        if finding.place and finding.place[0] in ("source", "date", "entity", "filter"):
            self.table.show(finding)
        else:
            super().show(finding)


class WindowedForm(SourcedForm):
    window = forms.ChoiceField(label=_("Time Window"), required=False)
    days = forms.IntegerField(label=_("Days"), required=False, min_value=1, max_value=windows.MAX_DAYS)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return super().begin(user, project) | {"window": "days", "days": "365"}

    def build(self, values: Values) -> None:
        super().build(values)
        # A definition file can state windows that this form does not offer.
        is_other = self.saved and _spell_window(self.saved.window)["window"] == "kept"
        kept = [("kept", windows.describe(self.saved.window))] if self.saved and is_other else []
        self.offer("window", [*_WINDOWS, *kept])

    def clean(self) -> None:
        if self.cleaned_data.get("window") != "days" or not self.initial.get("date_field"):
            self.errors.pop("days", None)
        elif self.cleaned_data.get("days", 0) is None:
            self.add_error("days", gettext("Enter a number of days."))

    def stated(self) -> Values:
        return self.table.logic() | {"window": self._window()}

    def _window(self) -> object:
        match self.cleaned_data["window"].split("_") if self.initial.get("date_field") else []:
            case ["days"]:
                return self.cleaned_data["days"]
            case ["kept"] if self.saved:
                return self.saved.window
            case [which, period]:
                return {which: period}
        return "all"


def _spell_window(window: windows.Window) -> Values:
    match window:
        case int():
            return {"window": "days", "days": window}
        case windows.ThisPeriod(this=period):
            return {"window": f"this_{period}"}
        case windows.PreviousPeriod(previous=period):
            return {"window": f"previous_{period}"}
    return {"window": "all" if window == "all" else "kept"}


class PreferenceForm(WindowedForm):
    method, title, icon = "preference", _("Preference"), "heart"
    about = _("What each one chooses most: their favourite product, channel or shop.")

    field = forms.ChoiceField(label=_("Favourite of"), error_messages={"required": _("Choose a field.")})
    sum = forms.ChoiceField(label=_("Ranked by the sum of"), required=False)
    top = forms.IntegerField(label=_("Values to keep"), min_value=1, max_value=MAX_TOP)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return super().begin(user, project) | {"top": "1"}

    @classmethod
    def spell(cls, definition: PreferenceTag, project: Project) -> Values:
        own = {"field": definition.field, "sum": definition.sum or "", "top": definition.top}
        source: Any = definition
        return LogicForm.values_of(source, project) | _spell_window(definition.window) | own

    def build(self, values: Values) -> None:
        super().build(values)
        self.offer_fields("field")
        self.offer_fields("sum", gettext("Number of rows"), numbers=True)

    def stated(self) -> Values:
        data = self.cleaned_data
        return super().stated() | {"field": data["field"], "sum": data["sum"] or None, "top": data["top"]}
