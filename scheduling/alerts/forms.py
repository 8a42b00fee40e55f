from django import forms

from scheduling.alerts.models import ADDRESS_LENGTH
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project
from workbench.ui.forms import CodeField, Form


class WebhookForm(Form):
    name = forms.CharField(max_length=NAME_LENGTH)
    code = CodeField(help_text="Jobs name the webhook by this.")
    address = forms.CharField(
        max_length=ADDRESS_LENGTH, help_text="An http or https address. Only site administrators see it."
    )
    projects = forms.ModelMultipleChoiceField(
        Project.objects.all(),
        required=False,
        label="Projects that may use it",
        widget=forms.SelectMultiple({"data-picker": True}),
    )
