from django.http import HttpResponse
from django.shortcuts import render

from scheduling.views.jobs import JobTable, job_header, listed
from tags.entities.views import edit_details
from tags.explaining.links import with_links
from tags.models import Audience
from workbench.catalog.views.browsing import browse, with_grid
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import page_or_part
from workbench.ui.lists import listing


@project_page(Role.VISITOR)
def audience_list(request: Request, project: Project) -> HttpResponse:
    found = listed(Audience.objects.filter(project=project))
    context = {
        "title": "Audiences",
        "listing": listing(request, JobTable, found, ["name", "code", "description"]),
    }
    return render(request, "tags/job_list.html", context)


@project_page(None)
def audience_page(request: Request, project: Project, code: str) -> HttpResponse:
    audience = access.find(Audience.objects.all(), request.user, project.code, code)
    context = job_header(request, audience)
    if (result := audience.outputs().filter(code=code).first()) is None:
        return render(request, "tags/no_result.html", context)
    context |= with_grid(request, with_links(request, audience, browse(request, result)))
    return page_or_part(request, "tags/audience.html", "catalog/_grid.html", context)


@project_page(None)
def audience_edit(request: Request, project: Project, code: str) -> HttpResponse:
    audience = access.find(Audience.objects.all(), request.user, project.code, code, Action.WRITE)
    return edit_details(request, audience)
