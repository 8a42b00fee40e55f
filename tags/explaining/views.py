from datetime import date
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from scheduling.runs import visible_runs
from tags.explaining import profiles, services
from tags.explaining.stored import Inquiry
from workbench.engine.errors import UserError
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget


def _asked(request: Request, code: str) -> dict[str, Any]:
    entity_type = get_object_or_404(request.project.entity_types, code=code)
    try:
        day = date.fromisoformat(request.GET["date"]) if request.GET.get("date") else None
    except ValueError:
        raise BadRequest from None
    id = request.GET.get("id", "")
    inquiry = Inquiry(request.user, request.project, entity_type.code, id, preview_budget(request))
    return {"inquiry": inquiry, "day": day}


def _why(request: Request, asked: dict[str, Any]) -> dict[str, Any]:
    by = request.GET.get("by", "")
    run = get_object_or_404(visible_runs(request.user), pk=by) if by.isdecimal() else None
    reference, page = request.GET.get("why", ""), request.GET.get("page", "")
    try:
        return {"why": services.explain(asked["inquiry"], reference, asked["day"], run, page)}
    except UserError as error:
        return {"problem": error}


@project_page(Role.VISITOR)
def entity(request: Request, project: Project, code: str) -> HttpResponse:
    context = _asked(request, code)
    if request.GET.get("id") and request.GET.get("why"):
        context |= _why(request, context)
    return render(request, "explaining/entity.html", context)


@project_page(Role.VISITOR)
def profile(request: Request, project: Project, code: str) -> HttpResponse:
    asked = _asked(request, code)
    tags, audiences = profiles.tags(**asked), profiles.audiences(**asked)
    is_unknown = not any(entry.has for entry in (*tags, *audiences))
    context = asked | {"tags": tags, "audiences": audiences, "is_unknown": is_unknown}
    return render(request, "explaining/_profile.html", context)


@project_page(Role.VISITOR)
def why(request: Request, project: Project, code: str) -> HttpResponse:
    asked = _asked(request, code)
    return render(request, "explaining/_why.html", asked | _why(request, asked))


@project_page(Role.VISITOR)
def history(request: Request, project: Project, code: str) -> HttpResponse:
    context = _asked(request, code)
    try:
        dataset = services.find(context["inquiry"], request.GET.get("why", ""))
        context["spells"] = profiles.history(context["inquiry"], dataset)
    except UserError as error:
        context["problem"] = error
    return render(request, "explaining/_history.html", context)
