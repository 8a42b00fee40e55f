from typing import Any

from django import forms

from tags.serving.models import Key
from workbench.engine.names import NAME_LENGTH
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.forms import Form

LIFETIMES = {7: "7 days", 30: "30 days", 90: "90 days", 365: "A year"}


class JobsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, job: Any) -> str:
        return f"{job.name} ({job.kind.noun} {job.code})"


class KeyForm(Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="What will use it, such as “Email platform”.")
    abilities = forms.MultipleChoiceField(
        label="It may",
        choices=Key.Ability.choices,
        initial=[Key.Ability.TAGS, Key.Ability.MEMBERSHIP],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    jobs = JobsField(
        None,
        label="Only these tags, audiences and jobs",
        required=False,
        widget=forms.SelectMultiple({"data-picker": True}),
        help_text="Left empty, it reaches all that you may in this project, now and later.",
    )
    days = forms.TypedChoiceField(label="Expires after", choices=LIFETIMES, coerce=int, initial=90)
    per_minute = forms.IntegerField(label="Requests a minute", min_value=1, max_value=10**6, initial=600)

    def __init__(self, data: Any, user: User, project: Project) -> None:
        super().__init__(data)
        published = project.jobs.exclude(published=None).order_by("kind_name", "name")
        self.offer_objects("jobs", access.restrict(published, user, access.Action.VIEW))
