"""Moves a workflow's run along its edges. A node gets its run once it can start, or never can."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils import timezone

from scheduling.models import Run
from scheduling.staleness.models import results_in_force
from workbench.projects.codes import split_reference

if TYPE_CHECKING:
    from scheduling.workflows.nodes import Step

State = Run.State
PROHIBITED = "Skipped, since its running flag prohibits execution."


class End(Enum):
    SUCCESS = auto()
    FAILURE = auto()
    NEITHER = auto()
    """It was skipped, or gave way to a later date's rows, which the next nodes must not take for its."""


def end_of(node: Run) -> End | None:
    if node.is_open:
        return None
    if node.state == State.SUCCEEDED or node.type == Run.PROHIBITED:
        return End.SUCCESS
    return End.FAILURE if node.state in (State.FAILED, State.CANCELLED) else End.NEITHER


def unmet(after: Mapping[str, str], ends: Mapping[str, End | None]) -> str:
    """Why a node with these edges can no longer start, or nothing."""
    for id, edge in after.items():
        if ends.get(id) and edge != "always" and ends[id] is not End[edge.upper()]:
            return f"Skipped, since “{id}” did not {'succeed' if edge == 'success' else 'fail'}."
    return ""


def nodes_of(run: Run) -> dict[str, Run]:
    return {node.node: node for node in run.children.filter(set_aside=False).order_by("pk")}


def begin(run: Run) -> None:
    """If it is being resumed, what failed or was undone is run anew, and so is all that comes after that."""
    nodes, before = nodes_of(run), run.definition.before()
    steps = {step.id: step for step in run.definition.steps()}
    edges = {node.id: node.after for node in run.definition.nodes}
    ends = {id: end_of(node) for id, node in nodes.items()}
    anew = (edges.keys() - nodes.keys()) | {
        id
        for id in edges.keys() & nodes.keys()
        if ends[id] is End.FAILURE
        or nodes[id].undone
        or (ends[id] is End.NEITHER and not unmet(edges[id], ends))
    }
    # Where another run has since rewritten what a node made, those that read it need it made again.
    rewritten = {id: _rewritten(node) for id, node in nodes.items() if id in edges}
    while True:
        anew |= {id for id in edges if before[id] & anew}
        read = {
            split_reference(use.reference, run.job.project)
            for id in anew
            for use in steps[id].kind.reads(steps[id])
        }
        if not (needed := {id for id, tables in rewritten.items() if tables & read} - anew):
            break
        anew |= needed
    run.children.exclude(node__in=edges.keys() - anew).update(set_aside=True)


def _rewritten(node: Run) -> set[tuple[str, str]]:
    lost = node.written.filter(business_date=None).exclude(pk__in=results_in_force())
    return set(lost.values_list("dataset__project__code", "dataset__code"))


def follow(run: Run) -> Run | None:
    """Called in the transaction that changes a run. Returns its workflow's run, if that has now ended."""
    if not (run.parent_id or run.job.kind.has_nodes):
        return None
    parent = Run.objects.get(pk=run.parent_id or run.pk)
    if not parent.is_open:
        note = f"Its workflow {'was cancelled' if parent.state == State.CANCELLED else 'was given up'}."
        left = parent.children.filter(state__in=Run.OPEN)
        left.update(state=State.CANCELLED, finished_at=timezone.now(), note=note)
    elif parent.state == State.RUNNING and parent.delegated and _advance(parent):
        return parent
    return None


def _advance(parent: Run) -> bool:
    definition, nodes = parent.definition, nodes_of(parent)
    edges = {node.id: node.after for node in definition.nodes}
    ends = {id: end_of(node) for id, node in nodes.items()}
    for step in (steps := definition.steps()):
        reason = unmet(edges[step.id], ends)
        # The failure that had it skipped may since have been marked as a success.
        if not reason and ends.get(step.id) is End.NEITHER and nodes[step.id].state == State.SKIPPED:
            parent.children.filter(pk=nodes.pop(step.id).pk).update(set_aside=True)
            del ends[step.id]
        if step.id not in nodes and (reason or all(ends.get(id) for id in edges[step.id])):
            nodes[step.id] = _make(parent, step, reason)
            ends[step.id] = end_of(nodes[step.id])
    if all(ends.get(step.id) for step in steps):
        _end(parent, nodes)
        return True
    return False


def _make(parent: Run, step: "Step[Any]", reason: str) -> Run:
    inherited = ("business_date", "planned_at", "backfill_id", "requested_by_id", "parameters")
    node = Run(
        **{
            name: getattr(parent, name)
            for name in (*inherited, "asked_engine", "engine", "insist", "foreground")
        }
    )
    limit = step.settings.timeout or (settings.RUN_SECONDS if step.kind.leads else None)
    node.parent, node.node, node.trigger = parent, step.id, Run.Trigger.WORKFLOW
    node.job, node.revision, node.limit, node.state = (
        step.job,
        step.revision,
        limit,
        State.QUEUED,
    )
    if not reason and step.settings.flag == "prohibit":
        node.type, reason = Run.PROHIBITED, PROHIBITED
    if reason:
        node.state, node.note, node.finished_at = State.SKIPPED, reason, timezone.now()
    node.save()
    parent.log.create(text=f"Node “{step.id}”: {reason or f'run {node.pk}.'}")
    return node


def _end(parent: Run, nodes: Mapping[str, Run]) -> None:
    failed = [node for node in nodes.values() if end_of(node) is End.FAILURE]
    gave_way = any(node.state == State.SUPERSEDED for node in nodes.values())
    state = State.FAILED if failed else State.SUPERSEDED if gave_way else State.SUCCEEDED
    error = "\n".join(f"Node “{node.node}”: {node.error or 'It was cancelled.'}" for node in failed)
    stayed = None if failed else max((n.gave_way_to for n in nodes.values() if n.gave_way_to), default=None)
    timed_out = any(node.timed_out for node in failed)
    Run.objects.filter(pk=parent.pk).update(
        state=state, error=error, timed_out=timed_out, finished_at=timezone.now(), gave_way_to=stayed
    )
    parent.log.create(text=f"Every node has ended: {state}.")
