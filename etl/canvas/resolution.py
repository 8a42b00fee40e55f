"""Works out, without reading a row, what each node gives or why it cannot."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext, ngettext

from etl.canvas.definition import Node
from etl.operators import OPERATORS
from etl.operators.base import Operator, Scope, Table
from etl.operators.parsing import parse_settings, unknown_keys
from etl.operators.wording import shortened
from workbench.engine.errors import Finding, Invalid, UserError, findings_of

_LINES = ("from",)


@dataclass(frozen=True)
class Resolved:
    node: Node
    operator: Operator
    settings: Any = None
    """Parsed, or None if they are unfinished or wrong."""
    table: Table | None = None
    findings: Sequence[Finding] = ()
    blocked_by: str | None = None
    """The id of a broken node above it."""
    in_cycle: bool = False

    @property
    def summary(self) -> str:
        return self.operator.summary(self.settings) if self.settings else ""


def resolve(nodes: Sequence[Node], scope: Scope, only: str | None = None) -> dict[str, Resolved]:
    """In dependency order. With `only`, just that node and those above it."""
    by_id = {node.id: node for node in nodes}
    order = _dependency_order(by_id, list(by_id) if only is None else [only])
    resolved: dict[str, Resolved] = {}
    cycles = _cycles(by_id, order)
    for id in order:
        if id in cycles:
            resolved[id] = _in_cycle(by_id[id], cycles[id])
    for id in order:
        if id not in cycles:
            resolved[id] = resolve_node(by_id[id], resolved, scope)
    return {id: resolved[id] for id in order}


def resolve_node(node: Node, above: Mapping[str, Resolved], scope: Scope) -> Resolved:
    own = _with_settings(node)
    findings = [*(Finding(_LINES, message) for message in _wrong_lines(own, above)), *own.findings]
    findings += [Finding((), why) for name, why in scope.refused.items() if name in node.calls]
    inputs = [above[id] for id in node.inputs if id is not None and id in above]
    blocked_by = next((input.blocked_by or input.node.id for input in inputs if not input.table), None)
    if findings or blocked_by:
        return replace(own, findings=findings, blocked_by=blocked_by)
    tables = [input.table for input in inputs if input.table]
    try:
        scope = replace(scope, input_ids=[input.node.id for input in inputs])
        return replace(own, table=own.operator.lower(own.settings, tables, scope), findings=[])
    except UserError as error:
        return replace(own, findings=findings_of(error))


def upstream(nodes: Sequence[Node], *ids: str) -> set[str]:
    """These nodes, and all that are above them."""
    return set(_dependency_order({node.id: node for node in nodes}, ids))


def feeding_outputs(nodes: Sequence[Node]) -> set[str]:
    return upstream(nodes, *(node.id for node in nodes if node.op == "output"))


def check_canvas(nodes: Sequence[Node], scope: Scope) -> list[Finding]:
    """What keeps the canvas from being published. A side branch that feeds no output may be unfinished."""
    findings = [
        Finding(
            ("nodes",),
            gettext("The canvas has no {label}. Add one, and connect it.").format(label=OPERATORS[op].label),
        )
        for op in ("input", "output")
        if not any(node.op == op for node in nodes)
    ]
    resolved, needed = resolve(nodes, scope), feeding_outputs(nodes)
    writers: dict[str, str] = {}
    for index, node in enumerate(nodes):
        found = _blocking(resolved[node.id], node.id in needed)
        output = resolved[node.id].settings if node.op == "output" else None
        if output and (first := writers.setdefault(output.dataset, node.id)) != node.id:
            message = gettext(
                "The node “{first}” writes {dataset} too. Give each output its own code."
            ).format(first=first, dataset=output.dataset)
            found.append(Finding(("dataset",), message))
        findings += [finding.in_node(node.id).under("nodes", index) for finding in found]
    return findings


def _blocking(resolved: Resolved, is_needed: bool) -> list[Finding]:
    if is_needed:
        return list(resolved.findings)
    places = unknown_keys(resolved.operator, resolved.node.settings) | (
        {_LINES} if resolved.in_cycle else set()
    )
    return [finding for finding in resolved.findings if finding.place in places]


def _with_settings(node: Node) -> Resolved:
    operator = OPERATORS[node.op]
    try:
        return Resolved(node, operator, parse_settings(operator, node.settings))
    except Invalid as invalid:
        return Resolved(node, operator, findings=invalid.findings)


def _wrong_lines(resolved: Resolved, above: Mapping[str, Resolved]) -> Iterator[str]:
    operator, inputs = resolved.operator, resolved.node.inputs
    for port, label in enumerate(operator.ports):
        if port >= len(inputs) or inputs[port] is None:
            yield (
                gettext("Connect “{label}”.").format(label=label)
                if len(operator.ports) > 1
                else gettext("Connect an input.")
            )
    if len(inputs) > len(operator.ports) and not operator.takes_more:
        allowed = (
            ngettext("{count:,} input", "{count:,} inputs", len(operator.ports)).format(
                count=len(operator.ports)
            )
            if operator.ports
            else gettext("no input")
        )
        yield gettext(
            "{label} takes {allowed}; this has {count}. Remove the lines that are too many."
        ).format(label=operator.label, allowed=allowed, count=len(inputs))
    for id in inputs:
        if id is not None and id not in above:
            yield gettext("There is no node “{id}”. Connect another input.").format(id=shortened(id))
        elif id is not None and above[id].node.op == "output":
            yield gettext("Nothing can follow the Output Dataset “{id}”. Connect the node before it.").format(
                id=id
            )


def _in_cycle(node: Node, path: list[str]) -> Resolved:
    own = _with_settings(node)
    message = gettext("The lines form a cycle: {path}. Remove one of them.").format(
        path=shortened(" → ".join(path), 200)
    )
    return replace(own, findings=[Finding(_LINES, message), *own.findings], in_cycle=True)


def _inputs(by_id: Mapping[str, Node], id: str) -> Iterator[str]:
    return (input for input in by_id[id].inputs if input is not None and input in by_id)


def _dependency_order(by_id: Mapping[str, Node], ids: Sequence[str]) -> list[str]:
    """The nodes and all above them, each after its inputs, unless they form a cycle."""
    order: list[str] = []
    seen: set[str] = set()
    path: list[tuple[str | None, Iterator[str]]] = [(None, (id for id in ids if id in by_id))]
    while path:
        if unseen := next((id for id in path[-1][1] if id not in seen), None):
            seen.add(unseen)
            path.append((unseen, _inputs(by_id, unseen)))
        elif finished := path.pop()[0]:
            order.append(finished)
    return order


def _cycles(by_id: Mapping[str, Node], order: list[str]) -> dict[str, list[str]]:
    """For each node that is on a cycle, the shortest way from it back to it."""
    rank = {id: position for position, id in enumerate(order)}
    if all(rank[input] < rank[id] for id in order for input in _inputs(by_id, id)):
        return {}
    return {id: path for id in order if (path := _way_back(by_id, id))}


def _way_back(by_id: Mapping[str, Node], start: str) -> list[str]:
    feeds: dict[str, str] = {}
    waiting = deque([start])
    while waiting and start not in feeds:
        id = waiting.popleft()
        for input in _inputs(by_id, id):
            if input not in feeds:
                feeds[input] = id
                waiting.append(input)
    if start not in feeds:
        return []
    path = [start, feeds[start]]
    while path[-1] != start:
        path.append(feeds[path[-1]])
    return path
