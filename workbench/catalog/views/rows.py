"""A dataset's rows: in a grid, in a chart and as suggestions."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from workbench.catalog import datasets, discovery, reading
from workbench.catalog.views.browsing import browse, chosen_snapshot, open_rows, with_grid
from workbench.engine.errors import UserError
from workbench.engine.profiles import profile, suggest
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.charts import Chart
from workbench.ui.conditions import suggestions
from workbench.ui.htmx import page_or_part


@project_page(None)
def rows(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = reading.find_dataset(request.user, project, f"{project.code}.{code}")
    if not access.can(request.user, Action.VIEW, dataset):
        known = {"dataset": dataset, "headings": datasets.headings(dataset)}
        url = discovery.reading_request(request.user, dataset)
        return render(request, "catalog/discovered.html", known | {"url": url})
    context = with_grid(request, browse(request, dataset)) | {"can": access.abilities(request.user, dataset)}
    return page_or_part(request, "catalog/rows.html", "catalog/_grid.html", context)


@project_page(None)
def field_profile(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_rows(request, project, code)
    name = request.GET.get("field", "")
    try:
        relation = chosen_snapshot(request, dataset).relation
        found = profile(relation, name, preview_budget(request))
    except UserError as error:
        return render(request, "ui/profile.html", {"error": error})
    heading = datasets.headings(dataset, relation.fields)[relation.names.index(name)]
    return render(request, "ui/profile.html", {"chart": Chart(heading, found)})


@project_page(None)
def values(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_rows(request, project, code)
    name = request.GET.get("field", "")
    try:
        relation = chosen_snapshot(request, dataset).relation
        found = suggest(relation, name, request.GET.get("q", ""), budget=preview_budget(request))
    except UserError as error:
        return JsonResponse({"values": [], "error": str(error)})
    heading = datasets.headings(dataset, relation.fields)[relation.names.index(name)]
    return JsonResponse({"values": suggestions(heading, found)})
