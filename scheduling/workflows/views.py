from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from scheduling import actions, jobs, runs
from scheduling.drawn import drawing as drawn
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.drawn.views import Saving, draws_canvas
from scheduling.models import Job, Run
from scheduling.views.jobs import job_header
from scheduling.workflows import drawing, macro_picker, trials
from scheduling.workflows.progress import NodeProgress, progress_of
from scheduling.workflows.sight import Sight
from scheduling.workflows.trial_views import Choosing
from workbench.catalog import discovery
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.conditions import builder_config
from workbench.ui.templatetags.components import duration


@draws_canvas
@project_page(None)
def show(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    """Read-only, with the latest run of what is published. With `?run=`, that run and its revision."""
    workflow, wanted = open_drawn(request, model, code), request.GET.get("run", "")
    found = workflow.runs.order_by("-pk")
    run = (
        found.filter(pk=wanted) if wanted.isdecimal() else found.filter(revision=workflow.published)
    ).first()
    shown = run.revision if run else workflow.shown
    context = _drawn(
        request, Sight(request.user, workflow, shown.definition), mode="view", run=run and run.pk
    )
    return render(request, "workflows/workflow.html", context | {"shown": shown})


@never_cache
@draws_canvas
@project_page(None)
def edit(request: Request, project: Project, model: type[Job], code: str) -> HttpResponse:
    workflow = open_drawn(request, model, code, Action.WRITE)
    sight = Sight(request.user, workflow, workflow.latest.definition)
    tables = access.restrict(Dataset.objects.filter(derived=False), request.user, Action.READ)
    owned = access.restrict(tables, drawing.owner_of(sight), Action.OWN)
    editing = drawn.offers(request.user, workflow) | {"targets": drawn.choices(owned, workflow)}
    runnable = {each.reference_from(project) for each in discovery.usable(drawing.owner_of(sight))}
    editing["datasets"] = [
        each for each in editing["datasets"] if "requestUrl" in each or each["value"] in runnable
    ]
    return render(request, "workflows/edit.html", _drawn(request, sight, mode="edit", **editing))


def _drawn(request: Request, sight: Sight, **more: Any) -> dict[str, Any]:
    config = {
        "url": sight.workflow.get_absolute_url(),
        "operators": (operators := drawing.operators()),
        "conditions": builder_config(),
        "document": drawing.document(sight.definition),
        "status": drawing.status(sight, editing=more["mode"] == "edit"),
        "parameters": drawing.parameters(sight),
        "globalTimeout": settings.RUN_SECONDS,
    }
    offered = [operator for operator in operators.values() if operator["offered"]]
    drawing_parts = {"config": config | more, "operators": operators.values(), "offered": offered}
    return job_header(request, sight.workflow) | drawing_parts


@exchange(Action.WRITE)
def save_draft(request: Request, workflow: Job, posted: object) -> dict[str, Any]:
    change = Saving.parse(posted)
    sight = Sight(request.user, workflow, change.of(workflow))
    saved = jobs.save_draft(request.user, workflow.project, sight.definition, change.stamp)
    status = drawing.status(sight, editing=True)
    return {"stamp": saved.stamp, "status": status, "parameters": drawing.parameters(sight)}


@exchange(Action.WRITE)
def choices(request: Request, workflow: Job, posted: object) -> dict[str, Any]:
    asked = Choosing.parse(posted)
    return {"jobs": drawing.choices(asked.seen_by(request.user, workflow), asked.op)}


@exchange(Action.WRITE)
def macros(request: Request, workflow: Job, posted: object) -> dict[str, Any]:
    asked = Choosing.parse(posted)
    day = asked.chosen_date()
    sight = asked.seen_by(request.user, workflow)
    return macro_picker.offers(sight, day, asked.node, asked.typed)


@exchange(Action.WRITE)
def start_trial(request: Request, workflow: Job, posted: object) -> dict[str, Any]:
    return {"url": trials.start(request.user, workflow, trials.Question.parse(posted)).get_absolute_url()}


@project_page(None)
def run_steps(request: Request, project: Project, model: type[Job], code: str, run_id: int) -> HttpResponse:
    run: Run = get_object_or_404(open_drawn(request, model, code).runs, pk=run_id)
    may_read = runs.may_read_log(request.user, run)
    may_resume = run.state in actions.RESUMABLE and runs.may_run(request.user, run.job)
    return JsonResponse(
        {
            "state": run.state,
            "open": run.is_open,
            "url": run.get_absolute_url(),
            "date": run.business_date,
            "error": run.error if may_read else "",
            "resume": may_resume and reverse("run_resume_nodes", args=[project.code, run.pk]),
            "steps": {node.id: _step(node, may_read) for node in progress_of(run)},
        }
    )


def _step(node: NodeProgress, may_read: bool) -> dict[str, Any]:
    run = node.run
    took = duration(run.duration) if run and run.duration else ""
    return {
        "state": node.status.name,
        "figures": " · ".join(filter(None, [str(node.status.label), took])),
        "note": node.note,
        "error": (run and may_read and run.error) or None,
        "url": run and run.get_absolute_url(),
    }
