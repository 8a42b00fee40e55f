"""The administrators' pages."""

import django_tables2 as tables
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from scheduling.compute import managing
from scheduling.compute.forms import BindingForm, SourceForm
from scheduling.compute.models import Binding, ComputeSource
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project
from workbench.projects.pages import Request
from workbench.ui.htmx import go_to
from workbench.ui.lists import NameColumn, listing


class SourceTable(tables.Table):
    name = NameColumn()
    address = tables.Column(gettext_lazy("Address"))
    project_names = tables.Column(gettext_lazy("Projects"), orderable=False)


def _open(request: Request, code: str) -> ComputeSource:
    access.require_administrator(request.user)
    return get_object_or_404(ComputeSource, code=code)


def source_list(request: Request) -> HttpResponse:
    access.require_administrator(request.user)
    sources = ComputeSource.objects.prefetch_related("bindings__project")
    found = listing(request, SourceTable, sources, ["name", "code", "address"])
    return render(request, "compute/list.html", {"listing": found})


@sensitive_post_parameters("token")
def edit(request: Request, code: str = "") -> HttpResponse:
    access.require_administrator(request.user)
    stored = _open(request, code) if code else None
    form = SourceForm(request.POST or None, stored)
    if form.is_valid():
        with form.catching():
            saved = managing.save(
                request.user, _open(request, code) if code else ComputeSource(), **form.cleaned_data
            )
            messages.success(request, gettext("The compute source is saved."))
            return redirect(saved)
    return render(request, "compute/edit.html", {"form": form, "source": stored})


def source_page(request: Request, code: str) -> HttpResponse:
    source, form = _open(request, code), BindingForm(request.POST or None)
    form.offer_objects(
        "project", Project.objects.filter(production=None).exclude(pk__in=Binding.objects.values("project"))
    )
    if form.is_valid():
        managing.bind(request.user, source, project := form.cleaned_data["project"])
        messages.success(
            request, gettext("%(project)s runs on Spark from its next run.") % {"project": project}
        )
        return redirect(source)
    bound = [
        (binding, managing.refused_jobs(request.user, binding.project))
        for binding in source.bindings.select_related("project")
    ]
    context = {"source": source, "form": form, "bound": bound, "folder": settings.DATA_ROOT}
    return render(request, "compute/source.html", context)


@require_POST
def test(request: Request, code: str) -> HttpResponse:
    source = _open(request, code)
    try:
        messages.success(request, managing.test(request.user, source))
    except UserError as error:
        messages.error(request, str(error))
    return redirect(source)


@require_POST
def unbind(request: Request, code: str, pk: int) -> HttpResponse:
    source = _open(request, code)
    managing.unbind(request.user, binding := get_object_or_404(source.bindings, pk=pk))
    messages.success(
        request, gettext("%(project)s runs in the worker from its next run.") % {"project": binding.project}
    )
    return redirect(source)


def delete(request: Request, code: str) -> HttpResponse:
    source, error = _open(request, code), ""
    if request.method == "POST":
        try:
            managing.delete(request.user, source)
            return go_to(request, "compute_sources")
        except UserError as refusal:
            error = str(refusal)
    projects = [binding.project for binding in source.bindings.select_related("project")]
    return render(request, "compute/_delete.html", {"source": source, "projects": projects, "error": error})


urlpatterns = [
    path("", source_list, name="compute_sources"),
    path("new-source/", edit, name="compute_source_new"),
    path("<code>/", source_page, name="compute_source"),
    path("<code>/edit/", edit, name="compute_source_edit"),
    path("<code>/test/", test, name="compute_source_test"),
    path("<code>/projects/<int:pk>/unbind/", unbind, name="compute_source_unbind"),
    path("<code>/delete/", delete, name="compute_source_delete"),
]
