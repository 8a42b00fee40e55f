"""The administrators' forms."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from etl.connections.models import Connection, TableGrant
from workbench.engine.names import NAME_LENGTH
from workbench.projects import services
from workbench.projects.models import Project
from workbench.ui.forms import CodeField, Form, Picker

USUAL_PORTS = {Connection.Engine.POSTGRESQL.value: 5432, Connection.Engine.MYSQL.value: 3306}


class ConnectionForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Jobs name it by this. It cannot be changed."))
    engine = forms.ChoiceField(label=_("Kind"), choices=Connection.Engine.choices, initial="postgresql")
    host = forms.CharField(label=_("Host"), max_length=255)
    port = forms.IntegerField(
        label=_("Port"), min_value=1, max_value=65535, required=False, help_text=_("Empty for the usual one.")
    )
    database = forms.CharField(label=_("Database"), max_length=128)
    username = forms.CharField(
        label=_("Username"), max_length=128, widget=forms.TextInput({"autocomplete": "off"})
    )
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [("", ""), *((zone, zone.replace("_", " ")) for zone in services.timezones())],
        widget=Picker,
        help_text=_("The zone of the times that this database holds without one."),
    )
    verifies_tls = forms.BooleanField(
        label=_("Require TLS, with a certificate that is valid for the host"),
        required=False,
        help_text=_("Otherwise TLS is used if the server offers it, and the certificate is not checked."),
    )
    writable = forms.BooleanField(
        label=_("Allow deliveries to it"),
        required=False,
        help_text=_("Otherwise Tagloom only ever reads it."),
    )

    def __init__(self, data: Any, stored: Connection | None) -> None:
        super().__init__(data, initial=forms.model_to_dict(stored) if stored else {})
        self.fields["code"].disabled = stored is not None
        if stored:
            self.fields["password"].help_text = gettext("Left empty, the saved one stays.")
        elif data and data.get("password"):
            self.fields["password"].help_text = gettext(
                "Enter it again: it is never sent back to the browser."
            )

    def clean_host(self) -> str:
        if not re.fullmatch(
            r"[A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*\.?|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*",
            host := self.cleaned_data["host"],
        ):
            raise forms.ValidationError(gettext("Give only a name or an IP address, such as db.example.com."))
        return host

    def clean_port(self) -> int | None:
        return self.cleaned_data["port"] or USUAL_PORTS.get(self.cleaned_data.get("engine", ""))


class GrantForm(Form):
    project = forms.ModelChoiceField(
        Project.objects.filter(production=None),
        label=_("Project"),
        to_field_name="code",
        widget=Picker,
        empty_label="",
    )
    right = forms.ChoiceField(
        label=pgettext_lazy("right", "May"),
        choices=[
            (TableGrant.Right.READ, _("Read the ticked tables")),
            (TableGrant.Right.WRITE, _("Deliver to the ticked tables, and so replace their rows")),
            (TableGrant.Right.CREATE, _("Create its own tables in this schema, and deliver to those")),
        ],
    )
    tables = forms.MultipleChoiceField(label=_("Tables"), required=False)
