"""The view behind each method's page. Every button posts the whole form with an action."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from scheduling import saving, unsaved
from scheduling.drawn.views import draws_canvas
from scheduling.models import Job
from tags.models import OfflineDataset
from tags.offline.editors import EDITORS
from tags.offline.editors.base import Editor, Validation
from tags.offline.metric_form import FUNCTIONS, USUAL_WINDOWS
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import page_or_part


@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, code: str | None = None, method: str = "form") -> HttpResponse:
    if job := saving.job_to_edit(request, OfflineDataset, code):
        method = job.latest.definition.method
    if request.method != "POST":
        return _open(request, job, method)
    values, action = request.POST.dict() | {"method": method}, request.POST.get("action")
    if action == "check" and method == "sql":
        return render(request, "tags/_offline_sql_result.html", {"editor": _editor(request, job, values)})
    if action == "discard":
        return saving.discard(request)
    unsaved.keep(request, job)
    match action:
        case "source" | "date":
            return _show(request, job, _preselected(request, job, values, action == "source"))
        case "format":
            return _show(request, job, _editor(request, job, values))
        case "preview":
            return _preview(request, job, values)
        case "save" | "publish":
            return _save(request, job, values, publish=action == "publish")
        case "overwrite":
            return _save(request, job, values | {"stamp": values.get("their_stamp")}, publish=False)
    return HttpResponse(status=204)


def _open(request: Request, job: Job | None, method: str) -> HttpResponse:
    if kept := unsaved.recall(request):
        return _show(request, job, _editor(request, job, kept.dict() | {"method": method}), restored=True)
    values = EDITORS[method].values_of(request.user, request.project, job) | {"method": method}
    if job:
        return _show(request, job, _editor(request, job, values))
    if "source" in request.GET:
        values["source"] = request.GET["source"]
    return _show(request, job, _preselected(request, job, values, source_changed=True))


def _editor(
    request: Request, job: Job | None, values: dict[str, Any], validate: Validation = "nothing"
) -> Editor:
    return EDITORS[values["method"]](request.user, request.project, job, values, validate)


def _preselected(request: Request, job: Job | None, values: dict[str, Any], source_changed: bool) -> Editor:
    preselect = EDITORS[values["method"]].preselect
    return _editor(request, job, preselect(request.user, request.project, job, values, source_changed))


def _preview(request: Request, job: Job | None, values: dict[str, Any]) -> HttpResponse:
    editor, preview = _editor(request, job, values, "logic"), None
    with editor.catching():
        preview = editor.preview()
    return _show(request, job, editor, preview=preview)


def _save(request: Request, job: Job | None, values: dict[str, Any], publish: bool) -> HttpResponse:
    editor = _editor(request, job, values, "all")
    definition = editor.definition(check=publish)
    if definition is None:
        return _show(request, job, editor)
    with editor.catching():
        return saving.save(request, definition, editor.basics.opened_at(), publish)
    return _show(request, job, editor, lines=editor.conflict.changes(definition) if editor.conflict else [])


def _show(request: Request, job: Job | None, editor: Editor, **extra: Any) -> HttpResponse:
    context = {
        "job": job,
        "editor": editor,
        "functions": FUNCTIONS.items(),
        "usual_windows": USUAL_WINDOWS,
        **extra,
    }
    return page_or_part(request, "tags/offline_edit.html", "tags/_offline_form.html", context)
