"""Looking at a source's rows on behalf of the person who is filling in the form."""

import re
from dataclasses import dataclass
from datetime import date

from django.conf import settings
from django.utils.translation import gettext

from scheduling.calendars.finding import find_calendar
from scheduling.functions.rights import require_usable
from scheduling.kinds import Sources
from scheduling.logical import joining
from scheduling.parameters import macros_for
from tags.offline import computation
from tags.offline.fields import check_logic, field_notes
from tags.offline.logic import DateField, Logic
from tags.offline.methods.keyed import K, KeyedMethod
from tags.offline.surveys import survey
from workbench.catalog import datasets, reading
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.engine.dateformats import COMMON_FORMATS, DateFormat
from workbench.engine.engines import Engine
from workbench.engine.errors import Invalid, UserError
from workbench.engine.execution import rows
from workbench.engine.profiles import suggest
from workbench.projects.models import Project, User
from workbench.ui.budgets import preview_budget
from workbench.ui.grid import Rows


@dataclass(frozen=True)
class Preview:
    business_date: date
    rows: Rows
    shown: int
    total: int
    notes: list[str]
    refusal: str = ""
    """Why a run would fail on these rows."""


def preview(user: User, project: Project, logic: Logic, day: date) -> Preview:
    table = joining.published(reading.find_dataset(user, project, logic.source))
    star = joining.Star.of(table, logic.source, logic.associations)
    tables = {reference: reading.find_dataset(user, project, reference) for reference in star.references}
    read = {key: reading.read_as_of(user, each, day).for_plans() for key, each in tables.items()}
    relations = {key: each.relation for key, each in read.items()}
    source, relation = star.widened(tables), star.joined(relations)
    if findings := check_logic(logic, project, source):
        raise Invalid(findings)
    star.refuse_repeats(relations, Engine.DUCKDB, preview_budget())
    limited = [key for key, each in read.items() if each.limits.rows]
    star.refuse_hidden(relations, limited, Engine.DUCKDB, preview_budget())
    computed = computation.preview(
        logic,
        relation,
        macros_for(day, readers=[user]),
        settings.PREVIEW_ROWS,
        preview_budget(),
        find_calendar,
    )
    notes = field_notes(logic, project, source)
    headings = [datasets.heading(field, notes[field.name]) for field in computed.fields]
    values = list(zip(*computed.table.to_pydict().values(), strict=True))
    remarks = computed.notes()
    if not computed.rows and logic.filter and computed.days_with_data:
        remarks.append(gettext("No row with an ID passes the filter."))
    elif not computed.rows and (
        latest := _latest_day(user, project, logic.source, logic.date, project.today())
    ):
        remarks.append(gettext("The latest day with data is {latest}.").format(latest=latest))
    return Preview(day, Rows(headings, values), len(values), computed.rows, remarks)


def preview_keyed(
    user: User, project: Project, method: KeyedMethod[K], logic: K, sources: Sources, day: date
) -> Preview:
    require_usable(logic, project, [user])
    inputs = {key: reading.read_as_of(user, each, day).for_plans().relation for key, each in sources.items()}
    macros = macros_for(day, declared=method.declared(logic), readers=[user])
    lowered, _ = method.result(logic, project, inputs, macros)
    found = survey(lowered, Engine.DUCKDB, budget := preview_budget())
    _, notes = method.structure(logic, project, sources)
    headings = [datasets.heading(field, notes.get(field.name, Note())) for field in lowered.relation.fields]
    values = rows(found.kept.limit(settings.PREVIEW_ROWS).plan, budget=budget)
    return Preview(day, Rows(headings, values), len(values), found.count, found.notes, found.repeats)


def day_with_data(user: User, project: Project, source: str, dated: DateField | None) -> date:
    """The latest whole day on which the source has rows, else today if it has, else yesterday."""
    days = (_latest_day(user, project, source, dated, day) for day in (project.yesterday(), project.today()))
    return next(filter(None, days), project.yesterday())


def _latest_day(
    user: User, project: Project, source: str, dated: DateField | None, until: date
) -> date | None:
    try:
        snapshot = reading.read_as_of(user, reading.find_dataset(user, project, source), until)
        latest = computation.latest_day(snapshot.relation, dated, until, preview_budget()) if dated else None
    except UserError:
        return None
    return snapshot.version.business_date or latest


def guess_format(user: User, source: Dataset, field: str) -> str | None:
    """The common format that the field's most frequent value is in."""
    try:
        found = suggest(reading.read(user, source).relation, field, "", 1, preview_budget())
    except UserError:
        return None
    fitting = (
        f for f in COMMON_FORMATS for value, _ in found if re.match(DateFormat.parse(f).regex, str(value))
    )
    return next(fitting, None)
