"""The builder's page. Every button posts the whole form with an action, and so does the live count."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from scheduling import jobs, saving, unsaved
from scheduling.definitions import OPERATIONS_KEYS
from scheduling.forms import JobForm
from scheduling.models import Job
from scheduling.publishing import Publication
from tags.audiences import id_lists, live, services
from tags.audiences.builder import AudienceForm, Values, spell, values_in
from tags.audiences.kind import AudienceKind
from tags.entities.list_files import MEGABYTES
from tags.entities.tag_conditions import tag_choices
from tags.models import Audience
from workbench.engine.errors import Invalid, UserError
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.htmx import go_to, page_or_part, tell_page

_BASICS = ("name", "code", "owner", "description", *OPERATIONS_KEYS)
_LIVE = {"count": live.count, "closer_look": live.closer_look}


@project_page(None)
def edit(request: Request, project: Project, code: str | None = None) -> HttpResponse:
    job = saving.job_to_edit(request, Audience, code)
    own = {"code": code} if job else {}
    if request.method != "POST":
        if kept := unsaved.recall(request):
            return _show(request, job, values_in(kept) | own, restored=True)
        saved = AudienceForm.values_of(job.latest.definition if job else None, project)
        return _show(request, job, JobForm.values_of(job, request.user) | saved | own)
    values, action = values_in(request.POST) | own, request.POST.get("action", "")
    if action in _LIVE:
        form = AudienceForm(request.user, project, values, validate=True)
        context = _LIVE[action](form, preview_budget(request)) | {"form": form}
        return render(request, f"audiences/_{action}.html", context)
    if action == "discard":
        return saving.discard(request)
    unsaved.keep(request, job)
    match action:
        case "entity":
            return _show(request, job, values)
        case "population":
            return _adopt_population(request, job, values)
        case "save" | "publish":
            return _save(request, job, values, publish=action == "publish")
        case "overwrite":
            return _save(request, job, values | {"stamp": values.get("their_stamp")}, publish=False)
    return HttpResponse(status=204)


def _adopt_population(request: Request, job: Job | None, values: Values) -> HttpResponse:
    form = AudienceForm(request.user, request.project, values, validate=True)
    if form.is_valid():
        with form.catching():
            outcome = services.adopt_population(request.user, request.project, live.unnamed(form))
            if not isinstance(outcome, Publication):
                return go_to(request, f"{request.path}?submission={outcome.pk}")
            return _show(request, job, values, adopted=outcome.job)
    return _show(request, job, values, form=form)


def _save(request: Request, job: Job | None, values: Values, publish: bool) -> HttpResponse:
    user, project = request.user, request.project
    basics = JobForm(values, project, job, values, noun=AudienceKind.label)
    form = AudienceForm(user, project, values, validate=True)
    basics.check_code()
    if not all([basics.is_valid(), form.is_valid()]):
        return _show(request, job, values, basics, form)
    try:
        definition = form.definition(basics.header())
        return saving.save(request, definition, basics.opened_at(), publish)
    except jobs.Conflict as conflict:
        return _show(
            request, job, values, basics, form, conflict=conflict, lines=conflict.changes(definition)
        )
    except Invalid as error:
        for finding in error.findings:
            (basics if finding.place and finding.place[0] in _BASICS else form).show(finding)
    except UserError as error:
        form.add_error(None, str(error))
    return _show(request, job, values, basics, form)


def _show(
    request: Request,
    job: Job | None,
    values: Values,
    basics: JobForm | None = None,
    form: AudienceForm | None = None,
    **extra: Any,
) -> HttpResponse:
    basics = basics or JobForm(None, request.project, job, values, noun=AudienceKind.label)
    basics.offer(
        "update", [("manual", gettext("When its tags are ready")), ("periodic", gettext("Periodic Update"))]
    )
    form = form or AudienceForm(request.user, request.project, values, validate=False)
    inputs = [use.reference for use in job.kind.awaited(job.latest.definition)] if job else []
    basics.draw_for(request.user, AudienceKind.name, inputs, dated=False)
    context = {"job": job, "basics": basics, "form": form, **extra}
    return page_or_part(request, "audiences/edit.html", "audiences/_form.html", context)


@project_page(Role.DEVELOPER)
def upload_list(request: Request, project: Project) -> HttpResponse:
    context: dict[str, Any] = {"megabytes": MEGABYTES}
    if file := request.FILES.get("file"):
        tags = tag_choices(request.user, project, type_code := request.GET.get("entity", ""))
        try:
            listed, name = id_lists.upload(request.user, project, file, type_code, tags)
            return tell_page(
                "list-loaded", {"into": request.GET.get("into"), "value": spell(listed), "text": name}
            )
        except UserError as error:
            context["error"] = error
    elif request.method == "POST":
        context["error"] = gettext("Choose a file.")
    return render(request, "audiences/_upload.html", context)
