"""Checks a Smart ETL node against its canvas, and lists the inputs and outputs for the editor."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext

from etl.canvas.definition import Node
from etl.canvas.resolution import Resolved, feeding_outputs
from etl.canvas.results import declaration
from etl.canvas.scopes import structure_scope
from etl.node import targets
from etl.node.adapting import Adapted
from etl.node.inputs import mismatches
from etl.node.settings import Replacement
from scheduling.workflows.nodes import Examination, Tables
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError, findings_of
from workbench.engine.types import Field
from workbench.projects.codes import split_reference
from workbench.ui.conditions import field_config


class Examiner:
    def __init__(self, adapted: Adapted, tables: Tables) -> None:
        self.adapted, self.tables, self.found = adapted, tables, Examination()
        self.running = {node.id for node in adapted.nodes}
        feeding = feeding_outputs(adapted.canvas)
        nodes = [adapted.repointed(node) for node in adapted.canvas if node.id in feeding]
        self.scope = structure_scope(tables.find, adapted.functions)
        self.resolved = adapted.resolve(nodes, self.scope)

    def examine(self) -> Examination:
        adapted, found = self.adapted, self.found
        found.details = {
            "inputs": list(map(self._input, adapted.of_op("input"))),
            "outputs": list(map(self._output, adapted.of_op("output"))),
        }
        found.summary = ", ".join(filter(None, map(self._destination, adapted.of_op("output"))))
        found.findings += [*self._broken_nodes(), *self._strangers(), *self._repeated_targets()]
        return found

    def _destination(self, output: Node) -> str:
        wanted = self.adapted.settlement(output)
        if isinstance(wanted, Replacement):
            said = (
                gettext("Adds to {dataset}") if wanted.mode == "incremental" else gettext("Refills {dataset}")
            )
            return said.format(dataset=wanted.dataset)
        return (
            gettext("Writes {dataset}").format(dataset=output.settings.get("dataset"))
            if wanted == "own"
            else ""
        )

    def _add(self, findings: Iterator[Finding] | list[Finding], *place: str) -> None:
        self.found.findings += [finding.under(*place) for finding in findings]

    def _input(self, node: Node) -> dict[str, Any]:
        adapted, read = self.adapted, self.adapted.repointed(node)
        original, dataset = adapted.original(node.id), None
        try:
            dataset = self.tables.find(read.settings.get("dataset", ""))
            if original and node.id in self.running:
                self._add(mismatches(adapted.change(node), original, dataset), "inputs", node.id)
            adapted.table(read, self.scope)
        except UserError as error:
            if node.id in self.running:
                self._add(findings_of(error), "inputs", node.id, *["dataset"] * (dataset is None))
        return {
            "id": node.id,
            "label": node.label,
            "dataset": node.settings.get("dataset"),
            "expected": _fields(original.fields if original else ()),
            "fields": _fields(dataset.fields if dataset else ()),
            "valuesUrl": dataset and _values_url(dataset),
        }

    def _output(self, node: Node) -> dict[str, Any]:
        adapted, resolved = self.adapted, self.resolved[node.id]
        wanted, table = adapted.settlement(node), None
        must_settle = adapted.must_settle(node)
        if must_settle and node.id not in adapted.settings.outputs:
            message = gettext(
                "An input above the output “{id}” is replaced or filtered, so say where it goes: to another "
                "dataset, to its own {dataset}, or skip it."
            ).format(id=node.id, dataset=node.settings.get("dataset"))
            self._add([Finding((), message)], "outputs", node.id)
        elif resolved.table and isinstance(wanted, Replacement):
            table = self._replaced(resolved, wanted)
        elif resolved.table and wanted == "own" and must_settle:
            self._add(self._lost_fields(resolved), "outputs", node.id)
        return {
            "id": node.id,
            "label": node.label,
            "dataset": node.settings.get("dataset"),
            "mustSettle": must_settle,
            "fields": _fields(resolved.table.relation.fields if resolved.table else ()),
            "target": table and _target(table),
        }

    def _replaced(self, output: Resolved, wanted: Replacement) -> Dataset | None:
        project = self.adapted.job.project
        declared = declaration(output, project)
        try:
            table, registration = targets.table_for(wanted, declared, project, self.tables)
        except UserError as error:
            self._add(findings_of(error), "outputs", output.node.id)
            return None
        self._add(targets.misfits(wanted, declared.fields, table), "outputs", output.node.id)
        self.found.registrations += filter(None, [registration])
        return table

    def _lost_fields(self, output: Resolved) -> Iterator[Finding]:
        assert output.table
        for own in self.adapted.job.own_outputs().filter(code=output.settings.dataset):
            for field in (field for field in own.fields if field.name not in output.table.relation.names):
                yield Finding(
                    (),
                    gettext("With these inputs, {own} would lose its field “{name}”.").format(
                        own=own, name=field.name
                    ),
                )

    def _broken_nodes(self) -> Iterator[Finding]:
        for id, resolved in self.resolved.items():
            for finding in resolved.findings if id in self.running and resolved.node.op != "input" else ():
                yield Finding(
                    ("etl",),
                    gettext("In {job}, the node “{id}” fails. {message}").format(
                        job=self.adapted.job, id=id, message=finding.message
                    ),
                )

    def _strangers(self) -> Iterator[Finding]:
        """An output that the canvas does not have may be skipped, so that one can be added or removed."""
        settings, job = self.adapted.settings, self.adapted.job
        settled = [id for id, wanted in settings.outputs.items() if wanted != "skip"]
        for op, ids in (("input", list(settings.inputs)), ("output", settled)):
            known = [node.id for node in self.adapted.of_op(op)]
            for id in (id for id in ids if id not in known):
                yield Finding(
                    (f"{op}s", id),
                    (
                        gettext("{job} has no input “{id}”, only {known}.")
                        if op == "input"
                        else gettext("{job} has no output “{id}”, only {known}.")
                    ).format(job=job, id=id[:80], known=", ".join(known)),
                )

    def _repeated_targets(self) -> Iterator[Finding]:
        project, seen = self.adapted.job.project, Counter[tuple[str, str]]()
        for node, wanted in self.adapted.replacements():
            seen[key := split_reference(wanted.dataset, project)] += 1
            if seen[key] > 1:
                message = gettext("Two outputs go to {dataset}. Join them with a Union in the ETL.").format(
                    dataset=wanted.dataset
                )
                yield Finding(("outputs", node.id, "dataset"), message)


def _fields(fields: tuple[Field, ...]) -> list[dict[str, str]]:
    return list(map(field_config, fields))


def _values_url(dataset: Dataset) -> str | None:
    return dataset.url("dataset_values") if dataset.pk else None


def _target(table: Dataset) -> dict[str, Any]:
    described = {"code": table.code, "fields": _fields(table.fields), "key": table.primary_key}
    return described | {"stored": bool(table.pk), "valuesUrl": _values_url(table)}
