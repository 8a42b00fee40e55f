"""The pages of code templates, functions and resources."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import Field

from etl.sql import editing
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.drawn.views import draws_canvas
from scheduling.functions import rights, samples
from scheduling.functions.definition import BODY_LENGTH, MAX_PARAMETERS, FunctionDefinition
from scheduling.models import Job
from scheduling.views.jobs import job_header
from workbench.engine.definitions import Definition
from workbench.engine.errors import UserError
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget


class Trying(Definition):
    definition: dict[str, Any]
    arguments: list[str] = Field(max_length=MAX_PARAMETERS)


@project_page(None)
def show(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code)
    definition, users = job.shown.definition, job.used_by()
    seen = list(access.restrict(users, request.user, Action.VIEW))
    by_version: dict[int, list[Job]] = {}
    for user in seen:
        version = user.shown.definition.template.version if job.kind_name == "template" else 0
        by_version.setdefault(version, []).append(user)
    context = {
        "definition": definition,
        "parameters": definition.parameters.items() if job.kind_name == "template" else (),
        "lines": definition.sql.rstrip().split("\n"),
        "users": sorted(by_version.items(), reverse=True),
        "hidden": users.count() - len(seen),
    }
    return render(request, "sql/part.html", job_header(request, job) | context)


@never_cache
@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    job = open_drawn(request, model, code, Action.WRITE)
    return render(request, "sql/part_edit.html", {"job": job, "config": editing.config_of(request.user, job)})


@exchange(Action.WRITE)
def try_function(request: Request, job: Job, posted: object) -> dict[str, Any]:
    asked = Trying.parse(posted)
    if sum(map(len, asked.arguments)) > BODY_LENGTH:
        raise UserError(
            gettext("The arguments have at most {body_length:,} characters.").format(body_length=BODY_LENGTH)
        )
    definition = job.pin(
        FunctionDefinition.parse(asked.definition | {"kind": job.kind_name, "code": job.code}), request.user
    )
    value, type = samples.try_out(request.user, job, definition, asked.arguments, preview_budget(request))
    return {"value": value, "type": type}


@require_POST
@project_page(Role.ADMIN)
def set_authentication(request: Request, project: Project) -> HttpResponse:
    rights.set_authentication(request.user, project, is_on := "on" in request.POST)
    who = (
        gettext("Other projects now need a grant to use these functions.")
        if is_on
        else gettext("Every project may now use these functions.")
    )
    messages.success(request, who)
    return redirect("sql_functions", project.code)
