"""Which nodes of a workflow read what others of it write."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.utils.translation import gettext

from scheduling.kinds import Use
from scheduling.workflows.definition import Edge, WorkflowDefinition
from scheduling.workflows.nodes import Step
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.projects.codes import split_reference
from workbench.projects.models import Project

OPPOSITES = {Edge.SUCCESS, Edge.FAILURE}


def _meetings(
    definition: WorkflowDefinition, project: Project, uses: Callable[[Step[Any]], list[Use]]
) -> Iterator[tuple[Step[Any], Use, set[str]]]:
    """Each use of a dataset, with the other nodes that write it or the one that it is a view of."""
    steps, writers = definition.steps(), defaultdict(set)
    for step in steps:
        for use in (*step.kind.writes(step), *step.kind.targets(step)):
            writers[split_reference(use.reference, project)].add(step.id)
    views = Dataset.objects.filter(view_of__project=project, view_of__code__in=[code for _, code in writers])
    for home, code, shown in views.values_list("project__code", "code", "view_of__code"):
        writers[home, code] = writers[project.code, shown]
    for step in steps:
        for use in uses(step):
            yield step, use, writers[split_reference(use.reference, project)] - {step.id}


def outside_reads(definition: WorkflowDefinition, project: Project) -> Iterator[tuple[Step[Any], Use]]:
    """Those of rows that were there before the run began."""
    before, reads = definition.before(), _meetings(definition, project, partial(_uses, "reads"))
    return ((step, use) for step, use, writers in reads if not writers & before[step.id])


def races(definition: WorkflowDefinition, project: Project) -> Iterator[tuple[str, Finding]]:
    before, edges = definition.before(), {node.id: node.after for node in definition.nodes}

    def are_apart(one: str, other: str) -> bool:
        """One waits for the other, or they wait for opposite outcomes of a third."""
        opposed = any({edge, edges[other].get(id)} == OPPOSITES for id, edge in edges[one].items())
        return one in before[other] or other in before[one] or opposed

    for verb in ("reads", "replaces"):
        for step, use, writers in _meetings(definition, project, partial(_uses, verb)):
            for other in sorted(other for other in writers if not are_apart(step.id, other)):
                message = (
                    gettext(
                        "It reads {dataset}, which the node “{other}” writes at the same time. "
                        "Connect them, so that one comes first."
                    )
                    if verb == "reads"
                    else gettext(
                        "It replaces {dataset}, which the node “{other}” writes at the same time. "
                        "Connect them, so that one comes first."
                    )
                ).format(dataset=use.reference, other=other)
                yield step.id, Finding(("after",), message)


def _uses(verb: str, step: Step[Any]) -> list[Use]:
    return step.kind.reads(step) if verb == "reads" else step.kind.replaces(step)
