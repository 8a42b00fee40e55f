from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.forms import ParametersForm
from scheduling.models import Job
from scheduling.operations.statuses import Status
from scheduling.runs import EARLIEST
from workbench.ui.forms import DateInput, Form, Picker

LATEST = date(2999, 12, 31)


class JobField(forms.ModelChoiceField):
    widget = Picker

    def __init__(self, **options: Any) -> None:
        super().__init__(Job.objects.none(), to_field_name="code", **options)

    def label_from_instance(self, job: Any) -> str:
        return job.name if job.name == job.code else f"{job.name} ({job.code})"


class ViewForm(Form):
    """What a page of Operations is asked to show. A value that is refused leaves its default in force."""

    date = forms.DateField(
        label=_("Date"),
        required=False,
        widget=DateInput,
        validators=[MinValueValidator(EARLIEST), MaxValueValidator(LATEST)],
    )
    q = forms.CharField(required=False)
    state = forms.ChoiceField(label=_("State"), required=False)
    job = JobField(label=_("Job"), required=False, empty_label=_("The whole project"))

    def __init__(
        self, query: Any, day: Any, states: tuple[Status, ...] = (), jobs: QuerySet[Job] | None = None
    ) -> None:
        super().__init__(query.dict() | {"date": query.get("date") or str(day)}, auto_id="view_%s")
        self.offer("state", [("", gettext("Any state")), *((state.name, state.label) for state in states)])
        if jobs is not None:
            self.offer_objects("job", jobs)
        self.is_valid()
        self.day = self.cleaned_data.get("date", day)
        self.query: str = self.cleaned_data.get("q", "")
        self.status: str = self.cleaned_data.get("state", "")


class BackfillForm(ParametersForm):
    job = JobField(label=_("Job"), empty_label="")
    first = forms.DateField(label=_("First business date"), widget=DateInput)
    last = forms.DateField(label=_("Last business date"), widget=DateInput)
    downstream = forms.BooleanField(label=_("Also run every job downstream"), required=False)
    insist = forms.BooleanField(label=_("Write even over the rows of a later business date"), required=False)
