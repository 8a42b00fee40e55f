"""A workflow as it is saved: its nodes, the edges between them, and its parameters."""

from contextlib import suppress
from copy import deepcopy
from enum import StrEnum
from functools import reduce
from graphlib import CycleError, TopologicalSorter
from operator import getitem
from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from scheduling.drawn.definition import DrawnDefinition, Pixels
from scheduling.parameters import Parameters
from scheduling.workflows.nodes import NODE_KINDS, NodeKind, NodeSettings, Step
from workbench.engine.definitions import Code, Definition, Description, Name
from workbench.engine.errors import Invalid, UserError
from workbench.engine.macros import parameters_in


class Edge(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    ALWAYS = "always"


class Node(Definition):
    """Further keys are its kind's settings: normalised if valid, and else kept as they are."""

    model_config = ConfigDict(extra="allow")

    id: Code
    name: Name = ""
    description: Description = ""
    after: dict[str, Edge] = {}
    position: tuple[Pixels, Pixels] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    @property
    def kind(self) -> NodeKind[Any]:
        return _kind_of(self.settings)

    def parsed(self) -> NodeSettings:
        return self.kind.settings.parse(self.settings)

    def salvaged(self) -> "Node":
        """Without the settings that are unfinished, so that the rest can be examined."""
        settings = deepcopy(self.settings)
        for depth in (3, 2, 1):
            try:
                self.kind.settings.parse(settings)
            except Invalid as invalid:
                for *path, key in filter(None, (finding.place[:depth] for finding in invalid.findings)):
                    with suppress(LookupError, TypeError):
                        del reduce(getitem, path, settings)[key]  # type: ignore[arg-type]
        placed = self.model_dump(include=set(Node.model_fields))
        return Node.parse(placed | settings) if self.kind.key in settings else self

    @model_validator(mode="before")
    @classmethod
    def _normalise_settings(cls, data: object) -> object:
        if isinstance(data, dict):
            placed = {key: data[key] for key in data if key in cls.model_fields}
            settings = {key: data[key] for key in data if key not in placed}
            kind = _kind_of(settings)
            with suppress(Invalid):
                return placed | kind.settings.parse(settings).dump()
        return data


def _kind_of(settings: dict[str, Any]) -> NodeKind[Any]:
    if len(keys := [key for key in NODE_KINDS if key in settings]) != 1:
        raise UserError(f"A node names what it runs with one of the keys {' and '.join(sorted(NODE_KINDS))}.")
    return NODE_KINDS[keys[0]]


class WorkflowDefinition(DrawnDefinition):
    parameters: Parameters = Field(default={})
    nodes: list[Node] = []

    def steps(self) -> list[Step[Any]]:
        """The nodes with valid settings, each after those that it waits for."""
        steps = {}
        for at, node in enumerate(self.nodes):
            with suppress(Invalid):
                kind, settings = node.kind, node.parsed()
                pinned = self.pins.get(getattr(settings, kind.key))
                fits = pinned and not kind.refusal(pinned.job)
                steps[node.id] = Step(node.id, ("nodes", at), kind, settings, pinned if fits else None)
        try:
            return [steps[id] for id in self.sorter().static_order() if id in steps]
        except CycleError:
            return list(steps.values())

    def sorter(self) -> TopologicalSorter[str]:
        order: TopologicalSorter[str] = TopologicalSorter({node.id: () for node in self.nodes})
        for node in self.nodes:
            order.add(node.id, *node.after)
        return order

    def before(self) -> dict[str, set[str]]:
        """For each node, all that it waits for, directly or not."""
        edges = {node.id: node.after for node in self.nodes}
        found: dict[str, set[str]] = {}
        for id, own in edges.items():
            waiting, found[id] = list(own), set(own)
            for other in waiting:
                waiting += (further := edges.get(other, {}).keys() - found[id])
                found[id] |= further
        return found

    def only(self, *ids: str) -> Self:
        """With these nodes alone, in the order that they had."""
        before = self.before() if len(ids) > 1 else {}
        nodes = [
            node.model_copy(
                update={"after": {id: Edge.ALWAYS for id in before.get(node.id, ()) if id in ids}}
            )
            for node in self.nodes
            if node.id in ids
        ]
        return self.model_copy(update={"nodes": nodes})

    def declared(self, step: Step[Any] | None) -> dict[str, str]:
        """The values that a node's parameters have unless a run gives others."""
        own = step.job.kind.declared(step.revision.definition) if step and step.pinned else {}
        layers = (self.parameters, own, step.settings.parameters if step else {})
        return {name: value for layer in layers for name, value in layer.items() if value is not None}

    def passed_to(self, id: str) -> dict[str, list[Step[Any]]]:
        """The cross-node parameters of the nodes that have an edge to this one, each with its senders."""
        after = next((node.after for node in self.nodes if node.id == id), {})
        found: dict[str, list[Step[Any]]] = {}
        for step in (step for step in self.only(*after).steps() if step.pinned):
            for name in step.job.kind.passes(step.revision.definition):
                found.setdefault(name, []).append(step)
        return found

    def left_open(self, step: Step[Any]) -> list[str]:
        """The parameters that the node uses, and to which it and the workflow give no value."""
        declared = self.declared(step)
        return [name for name in parameters_in(step.kind.expandable(step)) if name not in declared]
