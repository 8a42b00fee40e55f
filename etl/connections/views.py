"""A project's syncs and deliveries."""

from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from etl.connections.models import Delivery, Sync
from etl.sync.definition import MODES
from scheduling import registry
from scheduling.models import Job
from scheduling.views.jobs import JobTable, job_header, listed
from workbench.catalog import reading
from workbench.catalog.views.browsing import browse, with_grid
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import page_or_part
from workbench.ui.lists import listing


@project_page(Role.VISITOR)
def job_list(request: Request, project: Project, kind: str) -> HttpResponse:
    found = listing(
        request, JobTable, listed(Job.objects.filter(project=project, kind_name=kind)), ["name", "code"]
    )
    return render(request, "connections/job_list.html", {"listing": found, "kind": registry.kind(kind)})


@project_page(None)
def sync_page(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(Sync.objects.all(), request.user, project.code, code)
    result, definition = job.outputs().first(), job.shown.definition
    context = with_grid(request, browse(request, result)) if result else {}
    if not request.htmx:
        context |= job_header(request, job) | {"definition": definition, "mode": MODES[definition.mode]}
    return page_or_part(request, "sync/sync.html", "catalog/_grid.html", context)


@project_page(None)
def delivery_page(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(Delivery.objects.all(), request.user, project.code, code)
    context: dict[str, Any] = {"definition": job.shown.definition, "runs": job.runs.order_by("-pk")[:7]}
    with suppress(access.NotFound):
        context["source"] = reading.find_dataset(request.user, project, job.shown.definition.source)
    return render(request, "delivery/delivery.html", job_header(request, job) | context)
