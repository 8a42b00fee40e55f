"""Checking and saving the editor's draft."""

from typing import Any

from etl.canvas import drawing
from etl.canvas.renaming import carry_renames, renaming_warnings
from etl.canvas.sight import Sight
from scheduling import jobs
from scheduling.drawn.exchange import exchange
from scheduling.drawn.views import Saving
from scheduling.models import Job
from workbench.projects.access import Action
from workbench.projects.pages import Request


@exchange(Action.WRITE)
def save_draft(request: Request, canvas: Job, posted: object) -> dict[str, Any]:
    change = Saving.parse(posted)
    definition = change.of(canvas)
    nodes = definition.nodes
    scope = Sight.of(request.user, canvas, published=False).structures(nodes)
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
