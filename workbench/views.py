"""The pages that belong to no project."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from scheduling.models import Job
from tags.explaining.links import types_to_search
from workbench.catalog import discovery
from workbench.catalog.models import LookupTable
from workbench.projects import access
from workbench.projects.pages import Request
from workbench.ui.lists import matching

SEARCH_RESULTS = 25


def start(request: Request) -> HttpResponse:
    projects = access.projects_of(request.user).filter(production=None)[:2]
    return redirect(projects[0] if len(projects) == 1 else "projects")


def search(request: Request) -> HttpResponse:
    user, query = request.user, request.GET.get("q", "").strip()
    searched = {
        gettext("Projects"): access.projects_of(user).filter(production=None),
        gettext("Data"): discovery.known(user),
        gettext("Jobs"): access.restrict(Job.objects.select_related("project"), user, access.Action.VIEW),
        gettext("Lookup tables"): LookupTable.objects.filter(
            project__in=access.projects_of(user)
        ).select_related("project"),
    }
    found = {
        title: matching(objects, query, ["name", "code", "description"]).order_by("name")[:SEARCH_RESULTS]
        for title, objects in searched.items()
    }
    groups = [(title, objects) for title, objects in found.items() if objects]
    context = {"query": query, "groups": groups, "limit": SEARCH_RESULTS}
    return render(request, "search.html", context | {"entity_types": types_to_search(user)})
