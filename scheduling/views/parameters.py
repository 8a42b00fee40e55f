from datetime import timedelta

import django_tables2 as tables
from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from scheduling import global_parameters
from scheduling.models import GlobalParameter
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.engine.names import DESCRIPTION_LENGTH, NAME_LENGTH
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.forms import Form, TextArea
from workbench.ui.htmx import go_to
from workbench.ui.lists import listing


class ParameterTable(tables.Table):
    name = tables.Column(attrs={"td": {"class": "font-monospace"}})
    value = tables.Column()
    yesterday = tables.Column("For yesterday", accessor="value", orderable=False)
    description = tables.Column()
    change = tables.TemplateColumn(
        verbose_name="Change", template_name="parameters/_buttons.html", orderable=False
    )

    def render_name(self, value: str) -> str:
        return f"${{{value}}}"

    def render_yesterday(self, value: str) -> str:
        return Macros(timezone.localdate() - timedelta(1)).expand(value)


class ParameterForm(Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Jobs write it as ${name}.")
    value = forms.CharField(
        required=False, strip=False, help_text="It may hold time macros, such as ${yyyy-MM-dd-6}."
    )
    description = forms.CharField(max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea)


def parameter_list(request: Request) -> HttpResponse:
    found = listing(request, ParameterTable, GlobalParameter.objects.all(), ["name", "value", "description"])
    if not request.user.is_superuser:
        found.table.columns.hide("change")
    return render(request, "parameters/list.html", {"listing": found})


def edit(request: Request, pk: int | None = None) -> HttpResponse:
    access.require_administrator(request.user)
    parameter = get_object_or_404(GlobalParameter, pk=pk) if pk else GlobalParameter()
    form = ParameterForm(request.POST or None, initial=vars(parameter))
    form.fields["name"].disabled = bool(pk)
    if form.is_valid():
        with form.catching():
            global_parameters.save(request.user, parameter, **form.cleaned_data)
            return go_to(request, "parameters")
    users = global_parameters.users_of(parameter.name) if pk else []
    return render(request, "parameters/_form.html", {"form": form, "parameter": parameter, "users": users})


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
