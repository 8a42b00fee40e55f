"""The Data list, and a dataset's fields, versions, grants and details."""

from typing import Any

import django_tables2 as tables
from django.db.models import Case, Exists, OuterRef, Subquery, When
from django.db.models.functions import Coalesce
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from workbench.catalog import datasets, discovery, folders, reading
from workbench.catalog.forms import DetailsForm, NoteForm
from workbench.catalog.models import Dataset, Upload, Version
from workbench.catalog.views.browsing import browse, open_dataset
from workbench.engine.types import Field
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.grants_page import grants_page
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to
from workbench.ui.lists import CountColumn, NameColumn, TimeColumn, listing


class DatasetTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    folder = tables.Column(verbose_name=_("Folder"))
    derived = tables.TemplateColumn(verbose_name=_("Kind"), template_name="catalog/_kind.html")
    row_count = CountColumn(pgettext_lazy("count", "Rows"))
    owner = tables.Column(verbose_name=_("Owner"), order_by="owner__username")
    updated_at = TimeColumn(verbose_name=_("Updated"))


@project_page(Role.VISITOR)
def dataset_list(request: Request, project: Project) -> HttpResponse:
    current = Version.objects.filter(dataset=Coalesce(OuterRef("view_of"), OuterRef("pk")))
    rows = Subquery(current.order_by("-business_date", "-number").values("rows")[:1])
    may_count = When(pk__in=reading.readable(request.user).values("pk"), then=rows)
    found = project.datasets.select_related("owner").annotate(row_count=Case(may_count)).order_by("name")
    uploads = project.uploads.filter(user=request.user).order_by("-created_at")
    folder = request.GET.get("folder", "")
    context = {
        "folder": folder,
        "folders": folders.folders_of(project),
        "listing": listing(
            request, DatasetTable, folders.within(found, folder), ["name", "code", "description", "folder"]
        ),
        "unfinished": uploads.exclude(state=Upload.State.LOADED),
    }
    return render(request, "catalog/list.html", context)


def _header(request: Request, dataset: Dataset) -> dict[str, Any]:
    return {"dataset": dataset, "can": access.abilities(request.user, dataset)}


@project_page(None)
def fields(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code)
    return render(request, "catalog/fields.html", browse(request, dataset) | _header(request, dataset))


@project_page(None)
def field_note(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.WRITE)
    heading = next((h for h in datasets.headings(dataset) if h.name == request.GET.get("field")), None)
    if heading is None:
        raise Http404
    form = NoteForm(request.POST or None, dataset=dataset, heading=heading)
    if form.is_valid():
        with form.catching():
            field = Field(heading.name, heading.type)
            datasets.annotate(request.user, dataset, field, datasets.Note(**form.cleaned_data))
            return go_to(request, dataset.url("dataset_fields"))
    return render(request, "catalog/_note.html", {"form": form, "heading": heading})


class VersionTable(tables.Table):
    business_date = tables.DateColumn(verbose_name=_("Business date"))
    number = tables.Column(_("Version"), linkify=lambda record: f"../?version={record.pk}")
    cause = tables.TemplateColumn(verbose_name=_("Change"), template_name="catalog/_cause.html")
    rows = CountColumn(verbose_name=pgettext_lazy("count", "Rows"))
    author = tables.Column(_("By"), order_by="author__username")
    created_at = TimeColumn(verbose_name=_("When"))
    outdated = tables.TemplateColumn(verbose_name=_("State"), template_name="catalog/_restore.html")


@project_page(None)
def versions(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.READ)
    later = dataset.stored.versions.filter(number__gt=OuterRef("number"))
    if dataset.per_date:
        later = later.filter(business_date=OuterRef("business_date"))
    found = (
        reading.versions(request.user, dataset)
        .select_related("author", "write")
        .annotate(outdated=Exists(later))
    )
    table = listing(request, VersionTable, found, search=["cause", "business_date"])
    if not dataset.per_date:
        table.table.columns.hide("business_date")
    return render(request, "catalog/versions.html", {"listing": table} | _header(request, dataset))


@project_page(None)
def grants(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code)
    if "discoverable" in request.POST:
        discovery.set_discoverable(request.user, dataset, request.POST["discoverable"] == "yes")
        return redirect(request.path)
    return grants_page(request, dataset, "catalog/grants.html", _header(request, dataset))


@project_page(None)
def details(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.WRITE)
    form = DetailsForm(request.POST or None, dataset=dataset)
    if form.is_valid():
        with form.catching():
            datasets.describe(request.user, dataset, **form.cleaned_data)
            return go_to(request, dataset)
    return render(request, "catalog/_details.html", {"form": form})
