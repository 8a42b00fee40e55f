"""What an offline dataset's fields take from the catalog: lookup tables, and notes."""

from tags.offline import lowering
from tags.offline.logic import Logic, Metric
from workbench.catalog import datasets, lookups, reading
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.engine.plan import Function
from workbench.engine.types import Type
from workbench.projects.models import Project


def check_logic(logic: Logic, project: Project, source: Dataset) -> list[Finding]:
    structure = reading.structure(source)
    findings = lowering.check(logic, structure)
    for at, metric in enumerate(logic.metrics):
        if any(f.place in (("metrics", at, "field"), ("metrics", at, "function")) for f in findings):
            continue
        try:
            _check_lookup(metric, metric.function.result(structure.column(metric.field).type), project)
        except UserError as error:
            findings.append(Finding(("metrics", at, "lookup"), str(error)))
    return findings


def _check_lookup(metric: Metric, type: Type, project: Project) -> None:
    if metric.lookup:
        lookup = project.lookup_tables.filter(code=metric.lookup).first()
        if lookup is None:
            raise UserError(f"There is no lookup table “{metric.lookup}” in {project.code}.")
        lookups.check_fits(lookup, type)


def field_notes(logic: Logic, project: Project, source: Dataset) -> dict[str, Note]:
    shown = {heading.name: heading for heading in datasets.headings(source)}
    tables = {lookup.code: lookup for lookup in project.lookup_tables.all()}
    notes = {logic.entity.field: Note(shown[logic.entity.field].comment, is_identifier=True)}
    for metric in logic.metrics:
        is_identifier = metric.function in (Function.MIN, Function.MAX) and shown[metric.field].is_identifier
        notes[metric.name] = Note(metric.description, is_identifier, tables.get(metric.lookup or ""))
    return notes
