"""Which nodes of a workflow read what others of it write."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from scheduling.kinds import Use
from scheduling.workflows.definition import WorkflowDefinition
from scheduling.workflows.nodes import Step
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def _reads(definition: WorkflowDefinition, project: Project) -> Iterator[tuple[Step[Any], Use, set[str]]]:
    """Each read, with the other nodes that write the dataset or the one that it is a view of."""
    steps, writers = definition.steps(), defaultdict(set)
    for step in steps:
        for use in (*step.kind.writes(step), *step.kind.targets(step)):
            writers[split_reference(use.reference, project)].add(step.id)
    views = Dataset.objects.filter(view_of__project=project, view_of__code__in=[code for _, code in writers])
    for home, code, shown in views.values_list("project__code", "code", "view_of__code"):
        writers[home, code] = writers[project.code, shown]
    for step in steps:
        for use in step.kind.reads(step):
            yield step, use, writers[split_reference(use.reference, project)] - {step.id}


def outside_reads(definition: WorkflowDefinition, project: Project) -> Iterator[tuple[Step[Any], Use]]:
    """Those of rows that were there before the run began."""
    before = definition.before()
    return (
        (step, use) for step, use, writers in _reads(definition, project) if not writers & before[step.id]
    )


def races(definition: WorkflowDefinition, project: Project) -> Iterator[tuple[str, Finding]]:
    before = definition.before()
    for step, use, writers in _reads(definition, project):
        for other in sorted(writers - before[step.id]):
            if step.id not in before[other]:
                message = (
                    f"It reads {use.reference}, which the node “{other}” writes at the same time. "
                    "Connect them, so that one comes first."
                )
                yield step.id, Finding(("after",), message)
