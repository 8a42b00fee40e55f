"""A workflow as its page draws it."""

from typing import Any

from django.db.models import Q
from django.utils.translation import gettext

from scheduling import registry
from scheduling.drawn import drawing
from scheduling.lineage import readers_of, writers_of
from scheduling.models import Job
from scheduling.workflows import rights
from scheduling.workflows.definition import Node, WorkflowDefinition
from scheduling.workflows.nodes import NODE_KINDS, Step
from scheduling.workflows.sight import Sight
from workbench.engine.errors import Finding
from workbench.engine.macros import parameters_in
from workbench.projects import access
from workbench.projects.models import Role, User
from workbench.projects.services import possible_owners

ANY_JOB = "job"


def operators() -> dict[str, Any]:
    """One for each kind of job that can be a node, and one for a node whose job is not known."""
    kinds = sorted(registry.KINDS.values(), key=lambda kind: kind.name not in NODE_KINDS)
    described = [(kind.name, kind.label, kind.icon) for kind in kinds if kind.computes and not kind.has_nodes]
    return {
        name: {
            "name": name,
            "label": label,
            "icon": icon,
            "key": name if name in NODE_KINDS else ANY_JOB,
            "help": NODE_KINDS.get(name, NODE_KINDS[ANY_JOB]).help,
            "group": "Nodes",
            "groupLabel": gettext("Nodes"),
            "offered": name != ANY_JOB,
            "ports": [gettext("After")],
            "takesMore": True,
            "onePort": True,
        }
        for name, label, icon in [*described, (ANY_JOB, gettext("Job"), "box")]
    }


def document(definition: WorkflowDefinition) -> dict[str, Any]:
    return drawing.document(definition, [_drawn(definition, node) for node in definition.nodes])


def _drawn(definition: WorkflowDefinition, node: Node) -> dict[str, Any]:
    op = node.kind.key
    pinned = definition.pins.get(str(node.settings[op]))
    if op == ANY_JOB and pinned and not node.kind.refusal(pinned.job):
        op = pinned.job.kind_name
    settings = drawing.exact(node.settings) | ({"description": node.description} if node.description else {})
    placed = {"id": node.id, "op": op, "from": list(node.after), "on": node.after, "position": node.position}
    return placed | {"label": node.name, "settings": settings}


def owner_of(sight: Sight) -> User:
    workflow = sight.workflow
    return possible_owners(workflow.project).filter(username=sight.definition.owner).first() or workflow.owner


def status(sight: Sight, editing: bool) -> dict[str, Any]:
    steps, found = {step.id: step for step in sight.definition.steps()}, {}
    owner, salvaged = owner_of(sight), sight.definition.nodes
    if unfinished := len(steps) < len(salvaged):
        salvaged = [node.salvaged() for node in salvaged]
    known = (
        Sight(sight.user, sight.workflow, sight.definition.model_copy(update={"nodes": salvaged}))
        if unfinished
        else sight
    )
    known_steps = {step.id: step for step in known.definition.steps()}
    unwritten = {use.reference for use in sight.workflow.kind.frozen(known.definition)}
    for node in sight.definition.nodes:
        examined, step = sight.examined[node.id], steps.get(node.id)
        lacking = rights.lacking(sight.user, sight.workflow, owner, step) if step and editing else ()
        pinned = sight.definition.pins.get(str(node.settings[node.kind.key]))
        readers = _readers(sight, known_steps.get(node.id)) if editing else {}
        frozen = (_frozen(code, names) for code, names in readers.items() if names and code in unwritten)
        found[node.id] = {
            "findings": [vars(finding) for finding in (*lacking, *examined.findings, *frozen)],
            "summary": _summary(node, examined.summary),
            "job": pinned and {"name": pinned.job.name, "url": pinned.job.get_absolute_url()},
            "details": known.examined[node.id].details or None,
            "readers": readers,
        }
    return found


def _summary(node: Node, work: str) -> str:
    return (
        gettext("Execution is prohibited")
        if node.settings.get("flag") == "prohibit"
        else node.description or work
    )


def _frozen(code: str, readers: list[str]) -> Finding:
    advice = gettext("Point that elsewhere first, or accept frozen data in the output's settings.")
    return Finding(
        ("outputs",),
        gettext("{code} would no longer be written, but is read by {readers}. {advice}").format(
            code=code, readers=", ".join(readers), advice=advice
        ),
    )


def _readers(sight: Sight, step: Step[Any] | None) -> dict[str, list[str]]:
    """For each of its job's own outputs that is still written, the published jobs that read it."""
    if not (step and step.pinned and step.kind.leads):
        return {}
    return {
        dataset.code: [
            reader.name
            if access.can(sight.user, access.Action.VIEW, reader)
            else gettext("a job that you may not see")
            for reader in readers_of([dataset])
            if sight.workflow not in (reader, reader.follows) and reader.code not in sight.definition.pins
        ]
        for dataset in step.job.own_outputs()
        if writers_of([dataset]).exists()
    }


def parameters(sight: Sight) -> list[str]:
    return parameters_in(sight.workflow.kind.expandable(sight.definition))


def choices(sight: Sight, op: str) -> list[dict[str, Any]]:
    """Of the jobs that would follow it, only an administrator is shown those that others own."""
    user, workflow, owner = sight.user, sight.workflow, owner_of(sight)
    node_kind = NODE_KINDS.get(op, NODE_KINDS[ANY_JOB])
    jobs = access.restrict(workflow.project.jobs.all(), user, access.Action.VIEW)
    jobs = jobs if op == ANY_JOB else jobs.filter(kind_name=op)
    if node_kind.leads and access.role_in(user, workflow.project) is not Role.ADMIN:
        jobs = jobs.filter(Q(owner=user) | Q(owner=owner))

    def refusal(job: Job) -> str:
        if job.published_id is None:
            return gettext("It has only a draft. Publish it first.")
        return rights.refusal(user, workflow, owner, job, node_kind.leads)

    return [
        {"code": job.code, "name": job.name, "owner": str(job.owner), "refusal": refusal(job)}
        for job in jobs.select_related("project", "owner", "follows").order_by("name")
        if not node_kind.refusal(job)
    ]
