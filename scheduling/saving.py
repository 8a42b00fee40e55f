"""The steps that every editor of a job by form has: opening, saving, and starting afresh."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext

from scheduling import jobs, unsaved
from scheduling.definitions import JobDefinition
from scheduling.models import Job
from scheduling.submitting import gate
from scheduling.submitting.leading import lead_on
from workbench.projects import access
from workbench.projects.models import Role
from workbench.projects.pages import Request
from workbench.ui.htmx import go_to


def job_to_edit(request: Request, model: type[Job], code: str | None) -> Job | None:
    """None for a new one, if the user may make it."""
    if code:
        return access.find(model.objects.all(), request.user, request.project.code, code, access.Action.WRITE)
    access.require_role(request.user, request.project, Role.DEVELOPER)
    return None


def save(request: Request, definition: JobDefinition, stamp: int, publish: bool) -> HttpResponse:
    """Leads to the next page. If it raises, what was typed is still kept."""
    if publish:
        answer = lead_on(request, gate.submit(request.user, request.project, definition, stamp))
    else:
        saved = jobs.save_draft(request.user, request.project, definition, stamp)
        messages.success(request, gettext("The draft is saved. Runs use it once it is published."))
        answer = go_to(request, saved.url(saved.kind.edit_view))
    unsaved.forget(request)
    return answer


def discard(request: Request) -> HttpResponse:
    """The editor opens as it was asked for, on the table that a link named, say."""
    unsaved.forget(request)
    query = urlsplit(request.htmx.current_url or "").query
    return go_to(request, f"{request.path}?{query}" if query else request.path)
