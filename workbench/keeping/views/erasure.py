from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters

from workbench.catalog.erasing import marks
from workbench.catalog.erasing.models import Erasure
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.names import check_code
from workbench.keeping.erasure import orders, reach, traces
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import Form, OpenChoiceField, as_validation_error
from workbench.ui.htmx import go_to, page_or_part
from workbench.ui.lists import TimeColumn, listing


class MarkForm(Form):
    entity_type = OpenChoiceField(
        label=gettext_lazy("Entity type"),
        required=False,
        help_text=gettext_lazy("Choose one, or type a new one, such as customer."),
    )

    def clean_entity_type(self) -> str:
        with as_validation_error():
            return (code := self.cleaned_data["entity_type"]) and check_code(code)


@project_page(None)
def mark_field(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.OWN)
    if (
        field := next((each for each in dataset.fields if each.name == request.GET.get("field")), None)
    ) is None:
        raise Http404
    now = marks.by_field(dataset).get(field.name)
    form = MarkForm(request.POST or None, initial={"entity_type": now and now.entity_type})
    form.offer("entity_type", [("", _("None")), *((each, each) for each in orders.entity_types(project))])
    if form.is_valid():
        with form.catching():
            orders.mark(request.user, dataset, field, entity_type := form.cleaned_data["entity_type"])
            if orders.is_repeat_due(project.home, entity_type):
                text = _(
                    "Its stored rows may hold entities that were erased before. A site administrator can "
                    "erase them again, under Management Center › Erasure."
                )
                messages.warning(request, text)
            return go_to(request, dataset.url("dataset_fields"))
    return render(request, "keeping/_mark.html", {"form": form, "name": field.name})


class ErasureTable(tables.Table):
    id = tables.Column(gettext_lazy("Erasure"), linkify=True)
    project = tables.Column(gettext_lazy("Project"), order_by="project__name")
    entity_type = tables.Column(gettext_lazy("Entity type"))
    reference = tables.Column(gettext_lazy("Reference"))
    requested_by = tables.Column(gettext_lazy("By"), order_by="requested_by__username")
    created_at = TimeColumn(verbose_name=gettext_lazy("When"))
    state = tables.TemplateColumn(verbose_name=gettext_lazy("State"), template_name="keeping/_state.html")

    def render_id(self, value: int) -> str:
        return _("Erasure %(number)s") % {"number": value}


def erasures(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    found = Erasure.objects.select_related("project", "requested_by")
    projects = (
        (each, [(type, orders.is_repeat_due(each, type)) for type in orders.entity_types(each)])
        for each in Project.objects.filter(production=None)
    )
    context = {
        "listing": listing(request, ErasureTable, found, ["reference", "entity_type", "project__name"]),
        "projects": [(project, types) for project, types in projects if types],
    }
    return render(request, "keeping/erasures.html", context)


class EraseForm(Form):
    id = forms.CharField(
        label=gettext_lazy("ID"),
        help_text=gettext_lazy("Exactly as the data has it: 007 is not 7."),
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    reference = forms.CharField(
        label=gettext_lazy("Reference"),
        max_length=128,
        required=False,
        help_text=gettext_lazy(
            "Such as a ticket's number. The ID is not kept, so this is how you find it again."
        ),
    )


@sensitive_post_parameters("id")
def erase(request: Request, home: str, entity_type: str) -> HttpResponse:
    access.require_administrator(request.user)
    project = get_object_or_404(Project, code=home, production=None)
    orders.require_type(request.user, project, entity_type)
    is_repeat = "again" in request.POST
    form = EraseForm(None if is_repeat else request.POST or None)
    if is_repeat:
        orders.send(erasure := orders.request(request.user, project, entity_type, None))
        return redirect(erasure)
    if form.is_valid():
        with form.catching():
            orders.send(erasure := orders.request(request.user, project, entity_type, **form.cleaned_data))
            return redirect(erasure)
    found = reach.Reach(project, entity_type)
    context: dict[str, Any] = {
        "form": form,
        "home": project,
        "entity_type": entity_type,
        "always": reach.ALWAYS,
    }
    context |= {"searched": found.fields(), "gaps": found.gaps()}
    return render(
        request, "keeping/erase.html", context | {"is_due": orders.is_repeat_due(project, entity_type)}
    )


def report(request: Request, erasure_id: int) -> HttpResponse:
    access.require_administrator(request.user)
    erasure = get_object_or_404(Erasure, pk=erasure_id)
    if "lift" in request.POST:
        orders.lift(request.user, erasure)
        messages.success(request, _("It is lifted. Later loads, syncs and runs keep this entity's rows."))
    elif "retry" in request.POST:
        orders.retry(request.user, erasure)
    if request.method == "POST":
        return redirect(erasure)
    context = {
        "erasure": erasure,
        "traces": [(traces.LABELS[name], count) for name, count in erasure.traces.items()],
        "gaps": [reach.Gap(*each) for each in erasure.unreached],
        "always": reach.ALWAYS,
    }
    return page_or_part(request, "keeping/erasure.html", "keeping/_report.html", context)
