"""A canvas as its page draws it."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from django.utils.translation import gettext

from etl.canvas.definition import CanvasDefinition, Node
from etl.canvas.resolution import Resolved, resolve
from etl.operators import OPERATORS
from etl.operators.base import GROUP_LABELS, Scope, Table
from etl.operators.controls import Control
from scheduling import jobs
from scheduling.drawn import drawing
from scheduling.models import Job
from workbench.engine.errors import Finding, UserError
from workbench.engine.macros import parameters_in
from workbench.projects import codes
from workbench.ui.conditions import field_config


def operators() -> dict[str, Any]:
    return {
        name: {
            "name": name,
            "label": operator.label,
            "icon": operator.icon,
            "group": operator.group,
            "groupLabel": GROUP_LABELS[operator.group],
            "help": operator.help,
            "ports": operator.ports,
            "takesMore": operator.takes_more,
            "controls": list(map(_control, operator.controls)),
        }
        for name, operator in OPERATORS.items()
    }


def _control(control: Control) -> dict[str, Any]:
    described = {field.name: getattr(control, field.name) for field in fields(control)}
    nested = {"controls": list(map(_control, described["controls"]))} if "controls" in described else {}
    return described | nested | {"type": type(control).__name__}


def document(definition: CanvasDefinition) -> dict[str, Any]:
    return drawing.document(definition, list(map(drawn_node, definition.nodes)))


def drawn_node(node: Node) -> dict[str, Any]:
    """The page keeps a node's settings apart from its place on the canvas."""
    settings = drawing.exact(OPERATORS[node.op].for_form(node.settings))
    placed = {
        "id": node.id,
        "op": node.op,
        "from": node.inputs,
        "label": node.label,
        "position": node.position,
    }
    return placed | {"settings": settings}


def parameters(nodes: Sequence[Node]) -> list[str]:
    """Those of side branches too, since they can be previewed."""
    return parameters_in([node.settings.get(OPERATORS[node.op].expands) for node in nodes])


def status(job: Job, nodes: Sequence[Node], scope: Scope) -> dict[str, Any]:
    written: set[str] = set()
    return {
        id: _node_status(_with_code_checked(job, node, written)) for id, node in resolve(nodes, scope).items()
    }


def _with_code_checked(job: Job, resolved: Resolved, written: set[str]) -> Resolved:
    """Publishing checks the same, but by then the node is out of mind."""
    if resolved.node.op != "output" or resolved.settings is None:
        return resolved
    code = resolved.settings.dataset
    try:
        if code in written or code == job.code:
            raise UserError(
                gettext("This canvas uses the code “{code}” already. Choose another.").format(code=code)
            )
        written.add(code)
        codes.check_free(job.project, code, jobs.holder(job.shown.definition))
    except UserError as error:
        return replace(resolved, findings=[*resolved.findings, Finding(("dataset",), str(error))])
    return resolved


def _node_status(resolved: Resolved) -> dict[str, Any]:
    return {
        "summary": resolved.summary,
        "findings": [vars(finding) for finding in resolved.findings],
        "blockedBy": resolved.blocked_by,
        "fields": _fields(resolved.table) if resolved.table else None,
    }


def _fields(table: Table) -> list[dict[str, str]]:
    comments = {name: {"comment": note.comment} for name, note in table.notes.items() if note.comment}
    return [field_config(field) | comments.get(field.name, {}) for field in table.relation.fields]
