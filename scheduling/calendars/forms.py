from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from scheduling.calendars.days import LABEL_LENGTH
from scheduling.calendars.editing import Conflict, Settings
from scheduling.calendars.finding import national_choices
from scheduling.calendars.models import CustomCalendar
from scheduling.schedules import WEEKDAYS
from workbench.engine.names import NAME_LENGTH
from workbench.ui.forms import CodeField, DateInput, Form, Picker


class StampedForm(Form):
    """Remembers what its user last saw, so that a save cannot overwrite a change that they have not."""

    _was_told = False

    @property
    def seen(self) -> str:
        return self.data.get("stamp", "")

    def stamp(self, latest: object) -> str:
        return self.seen if self.is_bound and not self._was_told else str(latest)

    @contextmanager
    def catching(self) -> Iterator[None]:
        with super().catching():
            try:
                yield
            except Conflict:
                self._was_told = True
                raise


class SettingsForm(StampedForm):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Schedules and metric windows name it by this."))
    first_day = forms.DateField(label=_("First covered day"), widget=DateInput)
    last_day = forms.DateField(label=_("Last covered day"), widget=DateInput)
    base = forms.ChoiceField(label=_("Start from"), widget=Picker, required=False)
    days_off = forms.TypedMultipleChoiceField(
        label=_("Days off each week"),
        choices=list(enumerate(WEEKDAYS, 1)),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, data: Any, calendar: CustomCalendar | None, year: int) -> None:
        new = {"first_day": f"{year}-01-01", "last_day": f"{year + 1}-12-31", "days_off": [6, 7]}
        initial = {name: getattr(calendar, name) for name in self.base_fields} if calendar else new
        super().__init__(data, initial=initial)
        self.offer("base", [("", gettext("A plain week")), *national_choices()])
        self.fields["code"].disabled = calendar is not None

    def settings(self) -> Settings:
        return Settings(**{name: value for name, value in self.cleaned_data.items() if name != "code"})


class WorkdayForm(Form):
    workday = forms.TypedChoiceField(choices=[("true", ""), ("false", "")], coerce="true".__eq__)


class LabelForm(StampedForm):
    label = forms.CharField(
        label=pgettext_lazy("day", "Label"),
        max_length=LABEL_LENGTH,
        required=False,
        help_text=_("Leave it empty for no label."),
    )


class ImportForm(StampedForm):
    file = forms.FileField(
        label=_("CSV file"), allow_empty_file=True, error_messages={"required": _("Choose a file.")}
    )
