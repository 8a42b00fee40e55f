"""Works out, without reading a row, what each node of a workflow would do or why it cannot."""

from collections.abc import Callable, Iterator
from graphlib import CycleError
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.utils.translation import gettext

from scheduling.models import Job, Link
from scheduling.workflows.definition import Node, WorkflowDefinition
from scheduling.workflows.nodes import Examination, Step, Tables
from scheduling.workflows.traffic import races
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, Invalid
from workbench.projects.codes import split_reference, taken_codes
from workbench.projects.models import Project

Find = Callable[[str], Dataset]


def examine(
    definition: WorkflowDefinition,
    project: Project,
    find: Find,
    foresees: Callable[[Job], bool] = lambda job: False,
) -> dict[str, Examination]:
    """By node id. Each node finds the tables that those before it register."""
    taken, planned = taken_codes(project), dict[tuple[str, str], Dataset]()
    updated = set[tuple[str, str]]()
    links, own = Link.objects.filter(writes=True), Q(job__project=project, job__code=definition.code)

    def is_free(reference: str) -> bool:
        home, code = key = split_reference(reference, project)
        return home == project.code and code not in taken and key not in planned

    tables = Tables(
        find=lambda reference: planned.get(split_reference(reference, project)) or find(reference),
        is_free=is_free,
        foresees=foresees,
        is_written=lambda table: _key(table) in updated or links.filter(own, dataset=table.pk).exists(),
        is_shared=lambda table: _key(table) in updated or links.filter(~own, dataset=table.pk).exists(),
    )
    examined = {node.id: Examination(list(_unfinished(definition, node))) for node in definition.nodes}
    for step in definition.steps():
        if step.pinned:
            examined[step.id] = found = step.kind.examine(step, tables)
            planned |= {_key(each.dataset): each.dataset for each in found.registrations}
            updated |= {split_reference(use.reference, project) for use in step.kind.targets(step)}
        examined[step.id].findings += [*_beyond_limits(step), *_passed_twice(definition, step)]
    for id, finding in (*_wrong_edges(definition), *races(definition, project)):
        examined[id].findings.append(finding)
    return examined


def _key(dataset: Dataset) -> tuple[str, str]:
    return dataset.project.code, dataset.code


def findings_of(definition: WorkflowDefinition, examined: dict[str, Examination]) -> list[Finding]:
    if not definition.nodes:
        return [Finding(("nodes",), gettext("The workflow has no node. Add one."))]
    return [
        finding.in_node(node.id).under("nodes", at)
        for at, node in enumerate(definition.nodes)
        for finding in examined[node.id].findings
    ]


def _unfinished(definition: WorkflowDefinition, node: Node) -> Iterator[Finding]:
    key = node.kind.key
    if not (code := node.settings[key]):
        yield Finding((key,), gettext("Choose the {noun} that it runs.").format(noun=node.kind.noun))
        return
    try:
        node.parsed()
    except Invalid as invalid:
        yield from invalid.findings
        return
    if (pinned := definition.pins.get(code)) is None:
        yield Finding(
            (key,),
            gettext("There is no published {noun} “{code}”. Choose another.").format(
                noun=node.kind.noun, code=code
            ),
        )
    elif cause := node.kind.refusal(pinned.job):
        yield Finding((key,), cause)


def _beyond_limits(step: Step[Any]) -> Iterator[Finding]:
    if (step.settings.timeout or 0) > settings.RUN_SECONDS:
        yield Finding(
            ("timeout",),
            gettext("A run takes at most {run_seconds:,} seconds on this site.").format(
                run_seconds=settings.RUN_SECONDS
            ),
        )


def _passed_twice(definition: WorkflowDefinition, step: Step[Any]) -> Iterator[Finding]:
    for name in definition.left_open(step) if step.pinned and step.settings.flag == "normal" else ():
        if len(ids := [f"“{each.id}”" for each in definition.passed_to(step.id).get(name, ())]) > 1:
            message = gettext(
                "${{{name}}} is passed by {nodes}. Rename it in one, or remove an edge."
            ).format(name=name, nodes=gettext(" and ").join(ids))
            yield Finding(("after",), message)


def _wrong_edges(definition: WorkflowDefinition) -> Iterator[tuple[str, Finding]]:
    ids = {node.id for node in definition.nodes}
    for node in definition.nodes:
        for missing in node.after.keys() - ids:
            yield (
                node.id,
                Finding(
                    ("after", missing),
                    gettext("There is no node “{missing}” to come after.").format(missing=missing[:80]),
                ),
            )
    try:
        definition.sorter().prepare()
    except CycleError as error:
        message = gettext("The edges form a cycle: {names}. Remove one of them.").format(
            names=" → ".join(error.args[1])
        )
        yield from ((id, Finding(("after",), message)) for id in error.args[1][1:])
