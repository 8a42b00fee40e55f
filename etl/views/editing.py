"""What the editor asks for: checking and saving its draft, publishing it, and running it."""

from datetime import date
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from etl.canvas import drawing
from etl.canvas.definition import CanvasDefinition
from etl.canvas.renaming import carry_renames, renaming_warnings
from etl.canvas.scopes import structure_scope
from etl.canvas.sight import Sight
from etl.models import Canvas
from etl.views.exchange import canvas_exchange, open_canvas
from scheduling import jobs, publishing, runs
from scheduling.forms import JobForm
from scheduling.impact import impact_of
from workbench.engine.definitions import Definition
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.htmx import tell_page


class Saving(Definition):
    definition: dict[str, Any]
    stamp: int

    def of(self, canvas: Canvas) -> CanvasDefinition:
        return CanvasDefinition.parse(self.definition | {"kind": canvas.kind_name, "code": canvas.code})


class Change(Saving):
    renamed: dict[str, dict[str, Any]] = {}
    """The settings that each node had before one of its fields was given another name."""


class Publishing(Saving):
    confirmed: bool = False


class Running(Definition):
    business_date: date
    parameters: dict[str, str] = {}


@canvas_exchange(Action.WRITE)
def save_draft(request: Request, canvas: Canvas, posted: object) -> dict[str, Any]:
    change = Change.parse(posted)
    definition = change.of(canvas)
    scope = structure_scope(Sight.of(request.user, canvas, published=False).find)
    nodes = definition.nodes
    for node_id in change.renamed.keys() & {node.id for node in nodes}:
        nodes = carry_renames(nodes, node_id, change.renamed[node_id], scope)
    earlier = [
        n.with_settings(change.renamed[n.id]) if n.id in change.renamed else n for n in definition.nodes
    ]
    carried = [
        drawing.drawn_node(new)
        for old, new in zip(definition.nodes, nodes, strict=True)
        if not old.same_as(new)
    ]
    definition = definition.model_copy(update={"nodes": nodes})
    saved = jobs.save_draft(request.user, canvas.project, definition, change.stamp)
    return {
        "stamp": saved.stamp,
        "carried": carried,
        "warnings": renaming_warnings(earlier, nodes, scope) if change.renamed else [],
        "status": drawing.status(canvas, nodes, scope),
        "parameters": drawing.parameters(nodes),
    }


@canvas_exchange(Action.WRITE)
def publish(request: Request, canvas: Canvas, posted: object) -> dict[str, Any]:
    """Unless it is confirmed, anything that others would notice is shown first."""
    asked = Publishing.parse(posted)
    definition = asked.of(canvas)
    if not asked.confirmed and (impact := impact_of(request.user, canvas, definition, asked.stamp)):
        return {"impact": render_to_string("etl/_impact.html", {"impact": impact})}
    job = publishing.publish(request.user, canvas.project, definition, asked.stamp).job
    assert job.published
    return {"stamp": job.stamp, "revision": job.published.number}


@canvas_exchange(Action.WRITE)
def run(request: Request, canvas: Canvas, posted: object) -> dict[str, Any]:
    asked = Running.parse(posted)
    started = runs.start_run(
        request.user, canvas, runs.RunOrder(asked.business_date, parameters=asked.parameters)
    )
    return {"id": started.pk}


@project_page(None)
def details(request: Request, project: Project, code: str) -> HttpResponse:
    """The page makes the answer part of its draft, as it does any edit."""
    canvas = open_canvas(request, code, Action.WRITE)
    form = JobForm(request.POST or None, project, canvas, JobForm.values_of(canvas, request.user), noun="ETL")
    if form.is_valid():
        return tell_page("details-chosen", form.header())
    form.draw_as(request.user, canvas.latest.definition)
    return render(request, "etl/_details.html", {"form": form})
