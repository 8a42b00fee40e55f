from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from etl.canvas import drawing
from etl.canvas.comparing import overlay
from etl.canvas.definition import CanvasDefinition
from etl.canvas.sight import Sight
from scheduling import runs
from scheduling.drawn.drawing import offers
from scheduling.drawn.exchange import open_drawn
from scheduling.drawn.views import draws_canvas
from scheduling.functions import offering
from scheduling.models import Job, Run
from scheduling.views.jobs import job_header
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.conditions import builder_config


@draws_canvas
@project_page(None)
def show(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    """Read-only, and what is published. With `?run=`, that run's counts stand on the nodes."""
    canvas = open_drawn(request, model, code)
    sight = Sight.of(request.user, canvas, published=canvas.published is not None)
    found = canvas.runs.filter(revision=canvas.published).order_by("-pk")
    wanted = request.GET.get("run", "")
    run = (found.filter(pk=wanted) if wanted.isdecimal() else found.filter(parent=None)).first()
    context = _drawn(request, canvas, canvas.shown.definition, sight, mode="view", run=run and run.pk)
    context |= {"as_owner": sight.readers != (request.user,), "old_run": wanted and not run, "run": run}
    return render(request, "etl/canvas.html", context | {"outputs": canvas.outputs()})


@never_cache
@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    canvas = open_drawn(request, model, code, Action.WRITE)
    editing = offers(request.user, canvas) | {
        "functions": offering.for_completion(request.user, canvas.project)
    }
    sight = Sight.of(request.user, canvas, published=False)
    context = _drawn(request, canvas, canvas.latest.definition, sight, mode="edit", **editing)
    return render(request, "etl/edit.html", context)


@draws_canvas
@project_page(None)
def compare(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    canvas, number = open_drawn(request, model, code), request.GET.get("number", "")
    new = get_object_or_404(canvas.revisions, number=number if number.isdecimal() else 0)
    old = canvas.revisions.filter(number=new.number - 1).first()
    both, changes = overlay(
        old.definition if old else new.definition.model_copy(update={"nodes": []}), new.definition
    )
    context = _drawn(request, canvas, both, None, mode="compare", changes=changes)
    return render(request, "etl/compare.html", context | {"revision": new})


def _drawn(
    request: Request, canvas: Job, definition: CanvasDefinition, sight: Sight | None, **more: Any
) -> dict[str, Any]:
    header = job_header(request, canvas)
    config = {
        "url": canvas.get_absolute_url(),
        "operators": (operators := drawing.operators()),
        "conditions": builder_config(),
        "document": drawing.document(definition),
        "status": drawing.status(canvas, definition.nodes, sight.structures(definition.nodes))
        if sight
        else {},
        "parameters": drawing.parameters(definition.nodes),
    }
    others = access.people().filter(memberships__project=canvas.project).exclude(pk=request.user.pk)
    return header | {
        "config": config | more,
        "operators": operators.values(),
        "offered": operators.values(),
        "others": others,
    }


@project_page(None)
def run_steps(request: Request, project: Project, model: type[Job], code: str, run_id: int) -> HttpResponse:
    run: Run = get_object_or_404(open_drawn(request, model, code).runs, pk=run_id)
    state = {
        "state": run.state,
        "open": run.is_open,
        "url": run.get_absolute_url(),
        "date": run.business_date,
    }
    told = {"steps": run.steps, "error": run.error} if runs.may_read_log(request.user, run) else {"steps": {}}
    return JsonResponse(state | told)
