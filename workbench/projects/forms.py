from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import access, services
from workbench.projects.models import Project, Role
from workbench.ui.forms import CodeField, Form, Picker, TextArea


class ProjectForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(
        label=_("Code"),
        help_text=_("Names the project in addresses and on the command line. It cannot be changed."),
    )
    timezone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [("", ""), *((zone, zone.replace("_", " ")) for zone in services.timezones())],
        widget=Picker({"data-local-zone": True}),
        help_text=_("Business dates, schedules and timestamps are all in this zone."),
    )
    description = forms.CharField(
        label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )


class NewProjectForm(ProjectForm):
    mode = forms.ChoiceField(
        label=_("Mode"),
        required=False,
        choices=[
            ("basic", _("Basic: one environment")),
            ("dev_prod", _("Dev-Prod: build in development, then publish to production")),
        ],
        help_text=_("A Basic project can become a Dev-Prod one later."),
    )


class MemberForm(Form):
    user = forms.ModelChoiceField(access.people(), label=_("Person"), widget=Picker, empty_label="")
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.DEVELOPER)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.offer_objects("user", access.people().exclude(memberships__project=project))
