import re
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.compute.models import ComputeSource
from workbench.engine.names import NAME_LENGTH
from workbench.projects.models import Project
from workbench.ui.forms import CodeField, Form, Picker

USUAL_PORT = 15002
_ADDRESS = re.compile(
    r"(?:sc://)?([\w-]{1,63}(?:\.[\w-]{1,63})*|\[[0-9A-Fa-f:]+\])(?::([0-9]{1,5}))?/?", re.ASCII
)
_PATH = re.compile(r"(/|[a-z][a-z0-9+.-]*://[^/]*/?)[^:]*")
# A password or a signed query. A name alone before the @ is how Azure gives a container.
_CREDENTIALS = re.compile(r"://.*(:.*@|\?)", re.S)


class SourceForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Logs name it by this. It cannot be changed."))
    address = forms.CharField(
        label=_("Spark Connect address"),
        max_length=255,
        widget=forms.TextInput({"placeholder": f"sc://spark.example.com:{USUAL_PORT}"}),
    )
    token = forms.CharField(
        label=_("Token"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Only if the server asks for one."),
    )
    drops_token = forms.BooleanField(label=_("Forget the saved token"), required=False)
    uses_tls = forms.BooleanField(
        label=_("Use TLS, with a certificate that is valid for the host"), required=False
    )
    data_path = forms.CharField(
        label=_("The data folder, as the cluster sees it"), max_length=1000, required=False
    )

    def __init__(self, data: Any, stored: ComputeSource | None) -> None:
        super().__init__(data, initial=forms.model_to_dict(stored) if stored else {})
        self.fields["code"].disabled = stored is not None
        self.fields["data_path"].help_text = gettext(
            "Every machine of the cluster must read and write %(folder)s. "
            "Leave this empty if they have it under that same path."
        ) % {"folder": settings.DATA_ROOT}
        if stored and stored.sealed_token:
            self.fields["token"].help_text = gettext("Left empty, the saved one stays.")
        else:
            del self.fields["drops_token"]
        if data and data.get("token"):
            self.fields["token"].help_text = gettext("Enter it again: it is never sent back to the browser.")

    def clean_address(self) -> str:
        found = _ADDRESS.fullmatch(self.cleaned_data["address"])
        if not found or not 0 < (port := int(found[2] or USUAL_PORT)) < 2**16:
            raise forms.ValidationError(
                gettext("Give only a host and a port, such as sc://spark.example.com:15002.")
            )
        return f"sc://{found[1]}:{port}"

    def clean_token(self) -> str:
        if not re.fullmatch("[!-~]*", token := self.cleaned_data["token"]):
            raise forms.ValidationError(gettext("A token has only ASCII letters, digits and signs."))
        return token

    def clean_data_path(self) -> str:
        if _CREDENTIALS.search(path := self.cleaned_data["data_path"]):
            raise forms.ValidationError(
                gettext("Leave credentials out: users can see this path. Set them on the cluster.")
            )
        if path and not _PATH.fullmatch(path):
            raise forms.ValidationError(
                gettext("Give a full path, such as /mnt/tagloom/data or s3a://bucket/tagloom/data.")
            )
        return path


class BindingForm(Form):
    project = forms.ModelChoiceField(
        Project.objects.filter(production=None),
        label=_("Project"),
        to_field_name="code",
        widget=Picker,
        empty_label="",
    )
