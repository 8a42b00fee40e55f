from typing import Any

from django import forms
from django.db.models import Q

from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import access, services
from workbench.projects.models import Asset, Project, Role, User
from workbench.ui.forms import CodeField, Form, Picker, TextArea

ACTION_HELP = {
    "view": "View: see its definition",
    "read": "Read: see and download its rows",
    "write": "Write: change it",
    "own": "Own: everything, and grant it to others",
}


class ProjectForm(Form):
    name = forms.CharField(max_length=NAME_LENGTH)
    code = CodeField(
        help_text="Names the project in addresses and on the command line. It cannot be changed."
    )
    timezone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [("", ""), *((zone, zone.replace("_", " ")) for zone in services.timezones())],
        widget=Picker({"data-local-zone": True}),
        help_text="Business dates, schedules and timestamps are all in this zone.",
    )
    description = forms.CharField(max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea)


class MemberForm(Form):
    user = forms.ModelChoiceField(access.people(), label="Person", widget=Picker, empty_label="")
    role = forms.ChoiceField(choices=Role.choices, initial=Role.DEVELOPER)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.offer_objects("user", access.people().exclude(memberships__project=project))


class GrantForm(Form):
    user = forms.ModelChoiceField(User.objects.none(), label="Who", widget=Picker, empty_label="")
    action = forms.ChoiceField(label="Permission")

    def __init__(self, data: Any, asset: Asset, actor: User) -> None:
        super().__init__(data, initial={"action": asset.actions[1]})
        accounts = Q(served_project__in=access.projects_of(actor).exclude(pk=asset.project_id))
        everyone = User.objects.filter(Q(pk__in=access.people()) | accounts)
        self.offer_objects("user", everyone.order_by("is_service", "username"))
        self.offer("action", [(action, ACTION_HELP[action]) for action in asset.actions])
