"""Development never writes production data, and production is never edited in place."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from scheduling import registry
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.models import Project


def require_same_world(project: Project, table: Dataset) -> None:
    if project.is_development and not table.project.is_development:
        advice = (
            gettext("Name it {code}, with no project.").format(code=table.code)
            if table.project == project.home
            else ""
        )
        raise UserError(
            gettext("Development never writes production data, such as {table}. {advice}")
            .format(table=table, advice=advice)
            .strip()
        )


class EditInDevelopment(MiddlewareMixin):
    """Leads from production's Edit and New buttons to the same editors in development."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], arguments: Any, keys: dict[str, Any]
    ) -> HttpResponse | None:
        name = (request.resolver_match and request.resolver_match.url_name) or ""
        editors = {kind.edit_view.removesuffix("_edit") for kind in registry.KINDS.values()}
        if request.method != "GET" or not any(name.startswith((f"{e}_edit", f"{e}_new")) for e in editors):
            return None
        theirs = access.projects_of(request.user)  # type: ignore[arg-type]
        if (twin := theirs.filter(production__code=keys["project"]).first()) is None:
            return None
        home, there = (reverse("project", args=[code]) for code in (keys["project"], twin.code))
        return redirect(there + request.get_full_path().removeprefix(home))
