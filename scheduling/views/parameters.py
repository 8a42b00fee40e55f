from datetime import timedelta
from typing import Any

import django_tables2 as tables
from django import forms
from django.db.models import Case, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from scheduling import global_parameters
from scheduling.models import GlobalParameter
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.grants_page import grants_page
from workbench.projects.pages import Request
from workbench.projects.permissions.wants import Want, request_url
from workbench.ui.forms import Form, TextArea
from workbench.ui.htmx import go_to
from workbench.ui.lists import listing


class ParameterTable(tables.Table):
    name = tables.Column(verbose_name=_("Name"), attrs={"td": {"class": "font-monospace"}})
    shown = tables.Column(_("Value"), empty_values=(None,), default=_("Hidden"))
    yesterday = tables.Column(_("For yesterday"), accessor="shown", orderable=False)
    description = tables.Column(verbose_name=_("Description"))
    restricted = tables.Column(_("Rules"), empty_values=())
    change = tables.TemplateColumn(
        verbose_name=_("Change"), template_name="parameters/_buttons.html", orderable=False
    )

    def render_name(self, value: str) -> str:
        return f"${{{value}}}"

    def render_restricted(self, record: Any) -> str:
        url = record.shown is None and request_url([Want(record, Action.READ)])
        return render_to_string("parameters/_rules.html", {"record": record, "url": url})

    def render_yesterday(self, value: str) -> str:
        return Macros(timezone.localdate() - timedelta(1)).expand(value)


class ParameterForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH, help_text=_("Jobs write it as ${name}."))
    value = forms.CharField(
        label=_("Value"),
        required=False,
        strip=False,
        help_text=_("It may hold time macros, such as ${yyyy-MM-dd-6}."),
    )
    description = forms.CharField(
        label=_("Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )
    restricted = forms.BooleanField(
        label=_("Restricted"),
        required=False,
        help_text=_("Only accounts with a grant can use it or see its value. Other runs that use it fail."),
    )
    needs_review = forms.BooleanField(label=_("A job that uses it needs a code review"), required=False)
    reviewers = forms.ModelMultipleChoiceField(
        access.people(),
        label=_("Reviewers"),
        required=False,
        widget=forms.SelectMultiple({"data-picker": True, "data-placeholder": _("Site administrators")}),
    )


def parameter_list(request: Request) -> HttpResponse:
    # Searching and sorting go by what is shown, so that neither tells of a hidden value.
    usable = access.restrict(GlobalParameter.objects.all(), request.user, Action.READ)
    shown = GlobalParameter.objects.annotate(shown=Case(When(pk__in=usable.values("pk"), then="value")))
    found = listing(request, ParameterTable, shown, ["name", "shown", "description"])
    if not request.user.is_superuser:
        found.table.columns.hide("change")
    return render(request, "parameters/list.html", {"listing": found})


def edit(request: Request, pk: int | None = None) -> HttpResponse:
    access.require_administrator(request.user)
    parameter = get_object_or_404(GlobalParameter, pk=pk) if pk else GlobalParameter()
    reviewers = parameter.reviewers.all() if pk else ()
    form = ParameterForm(request.POST or None, initial=vars(parameter) | {"reviewers": reviewers})
    form.fields["name"].disabled = bool(pk)
    if form.is_valid():
        with form.catching():
            global_parameters.save(request.user, parameter, **form.cleaned_data)
            return go_to(request, "parameters")
    users = global_parameters.users_of(parameter.name) if pk else []
    return render(request, "parameters/_form.html", {"form": form, "parameter": parameter, "users": users})


def grants(request: Request, pk: int) -> HttpResponse:
    access.require_administrator(request.user)
    parameter = get_object_or_404(GlobalParameter, pk=pk)
    return grants_page(
        request, parameter, "parameters/grants.html", {"asset": parameter, "can": {"own": True}}
    )


def delete(request: Request, pk: int) -> HttpResponse:
    access.require_administrator(request.user)
    parameter, error = get_object_or_404(GlobalParameter, pk=pk), ""
    if request.method == "POST":
        try:
            global_parameters.delete(request.user, parameter)
            return go_to(request, "parameters")
        except UserError as refusal:
            error = str(refusal)
    context = {"parameter": parameter, "users": global_parameters.users_of(parameter.name), "error": error}
    return render(request, "parameters/_delete.html", context)
