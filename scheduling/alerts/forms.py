from django import forms
from django.utils.translation import gettext_lazy as _

from scheduling.alerts.models import ADDRESS_LENGTH
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project
from workbench.ui.forms import CodeField, Form


class WebhookForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Jobs name the webhook by this."))
    address = forms.CharField(
        label=_("Address"),
        max_length=ADDRESS_LENGTH,
        help_text=_("An http or https address. Only site administrators see it."),
    )
    projects = forms.ModelMultipleChoiceField(
        Project.objects.all(),
        required=False,
        label=_("Projects that may use it"),
        widget=forms.SelectMultiple({"data-picker": True}),
    )
