from itertools import islice

from django.http import HttpResponse
from django.shortcuts import render

from etl.folders.approval import folders_for
from etl.folders.forms import MODES, FolderLoadForm
from etl.folders.models import FolderLoad
from scheduling import saving
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import JobTable, job_header, listed
from workbench.catalog import intakes, writing
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import page_or_part
from workbench.ui.lists import listing

SHOWN_FILES = 50


@project_page(Role.VISITOR)
def load_list(request: Request, project: Project) -> HttpResponse:
    found = listing(request, JobTable, listed(FolderLoad.objects.filter(project=project)), ["name", "code"])
    return render(request, "folders/loads.html", {"listing": found})


@project_page(None)
def show(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(FolderLoad.objects.all(), request.user, project.code, code)
    definition = job.shown.definition
    table = access.restrict(project.datasets.filter(code=definition.table), request.user, Action.VIEW).first()
    context = {
        "definition": definition,
        "folder": folders_for(project, "read").filter(code=definition.folder).first(),
        "table": table,
        "mode": MODES[definition.mode],
    }
    if table and access.can(request.user, Action.READ, table):
        loads = intakes.history(writing.current_version(table))
        files = ((each, file) for each in loads for file in reversed(intakes.files_of(each)) if file.size)
        context |= {"files": list(islice(files, SHOWN_FILES)), "may_read": True}
    return render(request, "folders/load.html", job_header(request, job) | context)


@project_page(None)
def edit(request: Request, project: Project, code: str = "") -> HttpResponse:
    job = saving.job_to_edit(request, FolderLoad, code)
    if "publish" in request.POST:
        form = FolderLoadForm(request.POST, request.user, project, job)
    else:
        form = FolderLoadForm(None, request.user, project, job, request.POST)
    if form.is_valid():
        with form.catching():
            outcome = gate.submit(request.user, project, form.definition(), form.cleaned_data["stamp"])
            return lead_on(request, outcome)
    return page_or_part(
        request, "folders/load_edit.html", "folders/_load_form.html", {"form": form, "job": job}
    )
