"""How each node of a workflow's run stands, and what it wrote."""

from dataclasses import dataclass

from django.utils.translation import gettext

from scheduling.models import Run
from scheduling.operations.statuses import STATUSES, Status, status_of
from scheduling.usage import Usage, engine_of
from scheduling.workflows.flow import nodes_of
from workbench.catalog.models import Version


@dataclass(frozen=True)
class NodeProgress:
    id: str
    title: str
    status: Status
    run: Run | None
    note: str

    @property
    def engine(self) -> str:
        return engine_of(self.run) if self.run else ""

    @property
    def usage(self) -> Usage:
        return Usage.of(self.run) if self.run else Usage()


def progress_of(run: Run) -> list[NodeProgress]:
    """In the order in which they run. A note quotes no data."""
    definition, runs, found = run.definition, nodes_of(run), []
    nodes = {node.id: node for node in definition.nodes}
    for step in definition.steps():
        node, own = nodes[step.id], runs.get(step.id)
        title = node.name or (step.job.name if step.pinned else step.code)
        if own:
            found.append(
                NodeProgress(
                    step.id, title, status_of(own.state, own.type, own.undone, own.note), own, own.note
                )
            )
        elif run.is_open:
            awaited = [f"“{id}”" for id in node.after if id not in runs or runs[id].is_open]
            note = (
                gettext("It waits for {awaited}.").format(awaited=", ".join(awaited))
                if awaited and run.delegated
                else ""
            )
            found.append(NodeProgress(step.id, title, STATUSES["waiting"], None, note))
        else:
            found.append(
                NodeProgress(step.id, title, STATUSES["skipped"], None, gettext("It was not started."))
            )
    return found


def writes_of(run: Run) -> list[Version]:
    """Its own, or those of its nodes."""
    runs = Run.objects.filter(parent=run) if run.job.kind.has_nodes else [run]
    return list(
        Version.objects.filter(runs__in=runs).select_related("write", "dataset__project").order_by("pk")
    )
