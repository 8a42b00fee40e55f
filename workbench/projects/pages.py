"""What every page inside a project has in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone

from workbench.projects import access
from workbench.projects.models import Project, Role, User
from workbench.ui.htmx import HtmxRequest

View = Callable[..., HttpResponseBase]
LAST_PROJECT = "tagloom_project"
"""A cookie. The pages that all projects share show this one's navigation."""


class Request(HtmxRequest):
    user: User
    project: Project
    role: Role | None


def project_page(role: Role | None) -> Callable[[View], View]:
    """Gives the view its `Project`, and shows times in its zone.

    A page about one asset passes no role and uses `access.find`, since grants reach beyond the members.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def inside(request: Request, project: str, **keys: Any) -> HttpResponseBase:
            request.project = get_object_or_404(Project, code=project)
            request.role = access.role_in(request.user, request.project)
            known = request.role if request.method == "GET" else None
            with (
                access.knowing(request.user, request.project, known),
                timezone.override(request.project.zone),
            ):
                if role is not None:
                    access.require_role(request.user, request.project, role)
                response = view(request, request.project, **keys)
            if request.role and not request.htmx and request.COOKIES.get(LAST_PROJECT) != project:
                response.set_cookie(
                    LAST_PROJECT, project, secure=request.is_secure(), httponly=True, samesite="Lax"
                )
            return response

        return inside

    return decorate
