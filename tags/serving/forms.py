from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tags.serving.models import Key
from workbench.engine.names import NAME_LENGTH
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.forms import Form

LIFETIMES = {7: _("7 days"), 30: _("30 days"), 90: _("90 days"), 365: _("A year")}


class JobsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, job: Any) -> str:
        return f"{job.name} ({job.kind.noun} {job.code})"


class KeyForm(Form):
    name = forms.CharField(
        label=_("Name"), max_length=NAME_LENGTH, help_text=_("What will use it, such as “Email platform”.")
    )
    abilities = forms.MultipleChoiceField(
        label=_("It may"),
        choices=Key.Ability.choices,
        initial=[Key.Ability.TAGS, Key.Ability.MEMBERSHIP],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Choose at least one.")},
    )
    jobs = JobsField(
        None,
        label=_("Only these tags, audiences and jobs"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True}),
        help_text=_("Left empty, it reaches all that you may in this project, now and later."),
    )
    days = forms.TypedChoiceField(label=_("Expires after"), choices=LIFETIMES, coerce=int, initial=90)
    per_minute = forms.IntegerField(label=_("Requests a minute"), min_value=1, max_value=10**6, initial=600)

    def __init__(self, data: Any, user: User, project: Project) -> None:
        super().__init__(data)
        published = project.jobs.exclude(published=None).order_by("kind_name", "name")
        self.offer_objects("jobs", access.restrict(published, user, access.Action.VIEW))
