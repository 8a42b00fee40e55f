"""A job's Schedule tab."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from scheduling import jobs
from scheduling.configuring.form import OperationsForm
from scheduling.models import Job
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.views.jobs import job_header, open_job
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to


@project_page(None)
def job_operations(request: Request, project: Project, code: str) -> HttpResponse:
    posted = request.POST if request.method == "POST" else None
    job = open_job(request, project, code, Action.VIEW if posted is None else Action.WRITE)
    if not job.computes:
        raise Http404
    form = OperationsForm(posted, project, job, OperationsForm.operations_of(job, job.shown.definition))
    conflict = None
    if form.is_valid():
        with form.catching():
            try:
                return _save(request, job, form)
            except jobs.Conflict as error:
                conflict = error
    form.draw_as(request.user, job.shown.definition)
    context: dict[str, Any] = job_header(request, job) | {"form": form, "conflict": conflict}
    context["read_only"] = project.is_released_to or not context["can"]["write"]
    return render(request, "configuring/job_operations.html", context)


def _save(request: Request, job: Job, form: OperationsForm) -> HttpResponse:
    operations, stamp = form.cleaned_data["operations"], form.cleaned_data["stamp"]
    if job.published:
        return lead_on(request, gate.amend(request.user, job, operations, stamp), "job_operations")
    jobs.save_draft(request.user, job.project, job.kind.definition.parse(job.shown.data | operations), stamp)
    messages.success(request, gettext("The draft is saved. Runs use it once it is published."))
    return go_to(request, job.url("job_operations"))
