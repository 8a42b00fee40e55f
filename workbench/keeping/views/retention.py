from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from workbench.catalog.models import StoredFile, VersionFile
from workbench.keeping import formats
from workbench.keeping.models import Retention
from workbench.keeping.retention import pruning, versions
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.forms import Form

CENTURY = 36_500


def _days(label: Any, help: Any) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": gettext_lazy("For ever")})
    return forms.IntegerField(
        label=label, help_text=help, required=False, min_value=1, max_value=CENTURY, widget=widget
    )


class RetentionForm(Form):
    version_days = _days(
        gettext_lazy("Days to keep a replaced version"),
        gettext_lazy(
            "Until then it can be restored. The current version of each business date always stays."
        ),
    )
    versions_kept = forms.IntegerField(
        label=gettext_lazy("Latest versions to keep, however old"),
        help_text=gettext_lazy("Of each table, and of each business date of a result."),
        min_value=1,
        max_value=CENTURY,
    )
    source_days = _days(
        gettext_lazy("Days to keep the versions behind a result"),
        gettext_lazy(
            "“Why”, late data and reruns of past dates need them. Those of the latest result always stay."
        ),
    )
    bin_days = _days(
        gettext_lazy("Days to keep what is in the bin"), gettext_lazy("Then it is deleted for good.")
    )
    log_days = _days(
        gettext_lazy("Days to keep runs' logs"), gettext_lazy("A run's state, times and error stay.")
    )
    message_days = _days(
        gettext_lazy("Days to keep alerts and inbox messages"),
        gettext_lazy("An alert stays for as long as a run waits on it."),
    )
    audit_days = _days(
        gettext_lazy("Days to keep the audit trail"), gettext_lazy("With it goes the record of sign-ins.")
    )


def retention(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    policy = Retention.current()
    form = RetentionForm(request.POST or None, initial=vars(policy))
    if form.is_valid():
        pruning.set_policy(request.user, **form.cleaned_data)
        messages.success(request, _("The settings are saved. They take effect within an hour."))
        return redirect(request.path)
    context = {"form": form, "policy": policy, "sizes": _sizes(), "is_paired": formats.is_paired()}
    return render(request, "keeping/retention.html", context)


def _sizes() -> dict[str, int]:
    is_current = Exists(VersionFile.objects.filter(file=OuterRef("pk"), version__in=versions.current()))
    live = StoredFile.objects.filter(dataset__bin=None)
    parts = {
        "current": live.filter(is_current),
        "old": live.exclude(is_current),
        "bin": StoredFile.objects.exclude(dataset__bin=None),
    }
    return {name: found.aggregate(size=Sum("size", default=0))["size"] for name, found in parts.items()}
