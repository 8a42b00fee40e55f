"""A canvas's page and the server exchange JSON."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponseBase, JsonResponse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from scheduling.jobs import Conflict
from scheduling.models import Job
from workbench.engine.errors import Invalid, UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, View, project_page
from workbench.ui.budgets import Busy


def open_drawn(request: Request, model: type[Job], code: str, action: Action = Action.VIEW) -> Job:
    return access.find(model.objects.all(), request.user, request.project.code, code, action)


def exchange(action: Action) -> Callable[[Callable[..., dict[str, Any]]], View]:
    """Gives the view its job and what was posted, and answers a refusal as JSON too."""

    def decorate(view: Callable[..., dict[str, Any]]) -> View:
        @wraps(view)
        def answer(
            request: Request, project: Project, model: type[Job], code: str, **keys: Any
        ) -> HttpResponseBase:
            job = open_drawn(request, model, code, action)
            try:
                return JsonResponse(view(request, job, _posted(request), **keys))
            except Conflict as conflict:
                return JsonResponse({"error": str(conflict), "theirStamp": conflict.job.stamp}, status=409)
            except UserError as error:
                findings = error.findings if isinstance(error, Invalid) else []
                refusal = {"error": str(error), "findings": [vars(finding) for finding in findings]}
                return JsonResponse(refusal, status=_status(error))

        return require_POST(project_page(None)(answer))

    return decorate


def _posted(request: Request) -> object:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError):
        raise UserError(gettext("The request could not be read. Reload the page.")) from None


def _status(error: UserError) -> int:
    statuses = {access.Forbidden: 403, access.NotFound: 404, Busy: 429}
    return statuses.get(type(error), 400)
