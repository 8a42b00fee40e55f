"""What an offline dataset's fields take from the catalog: lookup tables, and notes."""

from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from tags.offline import lowering
from tags.offline.logic import Logic
from workbench.catalog import datasets, lookups, reading
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding, UserError
from workbench.engine.plan import Function
from workbench.engine.types import Type
from workbench.projects.models import Project


def check_logic(logic: Logic, project: Project, source: Dataset) -> list[Finding]:
    structure = reading.structure(source)
    findings = [*lowering.check(logic, structure), *lowering.check_calendars(logic, find_calendar)]
    for at, metric in enumerate(logic.metrics):
        if any(f.place in (("metrics", at, "field"), ("metrics", at, "function")) for f in findings):
            continue
        type = metric.function.result(structure.column(metric.field).type)
        findings += [finding.under("metrics", at) for finding in check_lookup(metric.lookup, type, project)]
    return findings


def check_lookup(code: str | None, type: Type, project: Project) -> list[Finding]:
    try:
        if code:
            lookup = project.lookup_tables.filter(code=code).first()
            if lookup is None:
                raise UserError(
                    gettext("There is no lookup table “{code}” in {project_code}.").format(
                        code=code, project_code=project.code
                    )
                )
            lookups.check_fits(lookup, type)
    except UserError as error:
        return [Finding(("lookup",), str(error))]
    return []


def field_notes(logic: Logic, project: Project, source: Dataset) -> dict[str, Note]:
    shown = {heading.name: heading for heading in datasets.headings(source)}
    tables = {lookup.code: lookup for lookup in project.lookup_tables.all()}
    notes = {logic.entity.field: Note(shown[logic.entity.field].comment, is_identifier=True)}
    for metric in logic.metrics:
        is_identifier = metric.function in (Function.MIN, Function.MAX) and shown[metric.field].is_identifier
        notes[metric.name] = Note(metric.description, is_identifier, tables.get(metric.lookup or ""))
    return notes
