"""A project's data sections, and the page of a logical table."""

from typing import Any
from urllib.parse import urlencode

import django_tables2 as tables
from django import forms
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from scheduling.logical import joining, sections
from scheduling.logical.definition import KIND, TYPES, LogicalDefinition
from scheduling.logical.models import Placement, Section, SubjectArea
from scheduling.models import Job
from scheduling.views.jobs import job_header
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.catalog.views import rows
from workbench.catalog.views.browsing import browse, open_rows, with_grid
from workbench.engine.names import NAME_LENGTH
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.forms import CodeField, Form
from workbench.ui.htmx import go_to, page_or_part
from workbench.ui.lists import NameColumn, listing


class LogicalTable(tables.Table):
    name = NameColumn(verbose_name=_("Name"))
    type = tables.Column(verbose_name=_("Type"))
    area_name = tables.Column(_("Subject area"))
    status = tables.TemplateColumn(
        verbose_name=_("Status"), template_name="scheduling/_status.html", order_by="published"
    )
    owner = tables.Column(verbose_name=_("Owner"), order_by="owner__username")

    def render_type(self, value: str) -> str:
        return value.capitalize()


class NamesForm(Form):
    name = forms.CharField(label=_("Name"), max_length=NAME_LENGTH)
    code = CodeField(label=_("Code"), help_text=_("Definitions use it, so it cannot be changed."))


@project_page(Role.VISITOR)
def table_list(request: Request, project: Project) -> HttpResponse:
    placed = Placement.objects.filter(dataset__project=project, dataset__code=OuterRef("code"))
    taken = {
        "type": "dataset__logical_type",
        "area_name": "area__name",
        "area": "area__code",
        "section": "area__section__code",
    }
    chosen = {key: request.GET[key] for key in ("section", "area") if request.GET.get(key)}
    found = (
        project.jobs.filter(kind_name=KIND)
        .select_related("project", "owner", "published", "draft")
        .annotate(**{name: Subquery(placed.values(path)) for name, path in taken.items()})
        .filter(**chosen)
        .order_by("name")
    )
    context = {
        "listing": listing(request, LogicalTable, found, ["name", "code", "type", "area_name"]),
        "sections": project.home.sections.prefetch_related("areas"),
        "has_areas": sections.areas_of(project).exists(),
        "chosen": chosen,
    }
    return render(request, "logical/list.html", context)


@project_page(Role.DEVELOPER)
def name_section(request: Request, project: Project, section: str = "") -> HttpResponse:
    found = get_object_or_404(project.home.sections, code=section) if section else None
    return _name(request, found or Section(project=project.home))


@project_page(Role.DEVELOPER)
def name_area(request: Request, project: Project, section: str, area: str = "") -> HttpResponse:
    within = get_object_or_404(project.home.sections, code=section)
    return _name(request, get_object_or_404(within.areas, code=area) if area else SubjectArea(section=within))


def _name(request: Request, named: Section | SubjectArea) -> HttpResponse:
    form = NamesForm(request.POST or None, initial={"name": named.name, "code": named.code})
    form.fields["code"].disabled = exists = named.pk is not None
    deletes = exists and "delete" in request.POST
    if form.is_valid() or deletes:
        with form.catching():
            if deletes:
                sections.delete(request.user, request.project, named)
            else:
                named.name, named.code = form.cleaned_data["name"], form.cleaned_data["code"]
                sections.save(request.user, request.project, named)
            return go_to(request, "logical_tables", request.project.code)
    context = {"form": form, "noun": sections.NOUNS[type(named)], "exists": exists}
    return render(request, "logical/_names.html", context)


@project_page(None)
def show(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(Job.objects.filter(kind_name=KIND), request.user, project.code, code)
    table = job.own_outputs().first()
    context: dict[str, Any] = with_grid(request, browse(request, table)) if table else {}
    if not request.htmx:
        definition: LogicalDefinition = job.shown.definition
        context |= job_header(request, job) | {
            "definition": definition,
            "type": TYPES[definition.type],
            "area": table and table.placement.area,
            "source": _known(request, definition.source),
            "associations": [(each, _known(request, each.dimension)) for each in definition.associations],
        }
    return page_or_part(request, "logical/table.html", "catalog/_grid.html", context)


@project_page(None)
def values(request: Request, project: Project, code: str) -> HttpResponseBase:
    """What a filter suggests for a field, which may be a dimension's."""
    table = open_rows(request, project, code)
    star = joining.Star.of(joining.published(table), str(table), True)
    reference, field = star.origin(request.GET.get("field", ""))
    request.GET = QueryDict(urlencode({"field": field, "q": request.GET.get("q", "")}))
    holder = reading.find_dataset(request.user, project, reference)
    return rows.values(request, project=holder.project.code, code=holder.code)


def _known(request: Request, reference: str) -> Dataset | None:
    try:
        return reading.find_dataset(request.user, request.project, reference)
    except access.NotFound:
        return None
