from django.http import HttpResponse
from django.shortcuts import render

from scheduling.forms import JobForm
from scheduling.models import Job
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import JobTable, job_header, listed
from tags.models import EntityJob
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.lists import listing


@project_page(Role.VISITOR)
def entity_types(request: Request, project: Project) -> HttpResponse:
    found = listing(request, JobTable, listed(EntityJob.objects.filter(project=project)), ["name", "code"])
    return render(request, "tags/job_list.html", {"title": "Entity types", "listing": found})


@project_page(None)
def entity_type(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(EntityJob.objects.all(), request.user, project.code, code)
    return render(request, "tags/no_result.html", job_header(request, job))


@project_page(None)
def entity_type_edit(request: Request, project: Project, code: str) -> HttpResponse:
    job = access.find(EntityJob.objects.all(), request.user, project.code, code, Action.WRITE)
    return edit_details(request, job)


def edit_details(request: Request, job: Job) -> HttpResponse:
    values = JobForm.values_of(job, request.user)
    form = JobForm(request.POST or None, job.project, job, values, noun=job.kind.label)
    if form.is_valid():
        with form.catching():
            definition, stamp = (
                job.kind.definition.parse(job.shown.data | form.header()),
                form.cleaned_data["stamp"],
            )
            return lead_on(request, gate.submit(request.user, job.project, definition, stamp))
    return render(request, "tags/tag_edit.html", {"job": job, "form": form})
