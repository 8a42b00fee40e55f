"""The view behind the Form Processing page. Every button posts the whole form with an action."""

from datetime import date
from typing import Any

from django.contrib import messages
from django.http import HttpResponse

from scheduling import jobs, unsaved
from scheduling.models import Job
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from scheduling.yaml_text import difference
from tags.models import OfflineDataset
from tags.offline import previews
from tags.offline.editor import Editor, values_of
from tags.offline.logic_form import LogicForm
from tags.offline.metric_form import FUNCTIONS, USUAL_WINDOWS
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import go_to, page_or_part


@project_page(None)
def edit(request: Request, project: Project, code: str | None = None) -> HttpResponse:
    job = None
    if code:
        job = access.find(OfflineDataset.objects.all(), request.user, project.code, code, access.Action.WRITE)
    else:
        access.require_role(request.user, project, Role.DEVELOPER)
    if request.method != "POST":
        return _open(request, job)
    values, action = request.POST.dict(), request.POST.get("action")
    if action == "discard":
        unsaved.forget(request)
        return go_to(request, request.path)
    unsaved.keep(request, job)
    match action:
        case "source" | "date":
            return _show(request, job, _preselected(request, job, values, action == "source"))
        case "format":
            return _show(request, job, Editor(request.user, request.project, job, values))
        case "preview":
            return _preview(request, job, values)
        case "save" | "publish":
            return _save(request, job, values, publish=action == "publish")
        case "overwrite":
            return _save(request, job, values | {"stamp": values.get("their_stamp")}, publish=False)
    return HttpResponse(status=204)


def _open(request: Request, job: Job | None) -> HttpResponse:
    values = values_of(request.user, request.project, job)
    if job is None and "source" in request.GET:
        values["source"] = request.GET["source"]
    if kept := unsaved.recall(request):
        return _show(request, job, Editor(request.user, request.project, job, kept.dict()), restored=True)
    if job is None:
        return _show(request, job, _preselected(request, job, values, source_changed=True))
    return _show(request, job, Editor(request.user, request.project, job, values))


def _preselected(request: Request, job: Job | None, values: dict[str, Any], source_changed: bool) -> Editor:
    form = LogicForm(request.user, request.project, job.code if job else "", values, validate=False)
    return Editor(request.user, request.project, job, values | form.preselect(source_changed))


def _preview(request: Request, job: Job | None, values: dict[str, Any]) -> HttpResponse:
    editor, preview = Editor(request.user, request.project, job, values, "logic"), None
    if logic := editor.logic():
        day: date = editor.form.cleaned_data["business_date"]
        with editor.catching():
            preview = previews.preview(request.user, request.project, logic, day)
    return _show(request, job, editor, preview=preview)


def _save(request: Request, job: Job | None, values: dict[str, Any], publish: bool) -> HttpResponse:
    editor = Editor(request.user, request.project, job, values, "all")
    definition = editor.definition(check=publish)
    if definition is None:
        return _show(request, job, editor)
    stamp = editor.basics.cleaned_data["stamp"] if job else jobs.NEW
    with editor.catching():
        if publish:
            answer = lead_on(request, gate.submit(request.user, request.project, definition, stamp))
        else:
            saved = jobs.save_draft(request.user, request.project, definition, stamp)
            messages.success(request, "The draft is saved. Runs use it once it is published.")
            answer = go_to(request, saved.url("offline_edit"))
        unsaved.forget(request)
        return answer
    lines = difference(editor.conflict.theirs.data, definition.dump()) if editor.conflict else []
    return _show(request, job, editor, lines=[line for line in lines if line[0] != " "])


def _show(request: Request, job: Job | None, editor: Editor, **extra: Any) -> HttpResponse:
    context = {
        "job": job,
        "editor": editor,
        "functions": FUNCTIONS.items(),
        "usual_windows": USUAL_WINDOWS,
        **extra,
    }
    return page_or_part(request, "tags/offline_edit.html", "tags/_offline_form.html", context)
