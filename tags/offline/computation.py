"""Computes an offline dataset for one business date, and what its run log says about it."""

from dataclasses import dataclass, replace
from datetime import date

import pyarrow as pa

from scheduling.calendars.days import FindCalendar
from scheduling.calendars.national import find_national
from tags.offline.logic import DateField, Logic
from tags.offline.lowering import Lowering, latest_day_plan, output_fields
from tags.offline.windows import Days
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import collect, rows, stream
from workbench.engine.macros import Macros
from workbench.engine.plan import Limit
from workbench.engine.relation import Relation
from workbench.engine.types import Field


@dataclass(frozen=True)
class Computed:
    fields: tuple[Field, ...]
    table: pa.Table
    """Sorted by entity ID, with the fields' names. A preview holds only the first rows."""
    rows: int
    no_entity: int
    no_date: int = 0
    days_with_data: int | None = None
    window_days: int | None = None

    def notes(self) -> list[str]:
        notes = []
        if self.window_days:
            notes.append(
                f"{self.days_with_data:,} of the window's {counted(self.window_days, 'day')} had data."
            )
        elif self.window_days == 0:
            notes.append("No day up to the business date had data.")
        if self.no_entity:
            notes.append(f"Left out {counted(self.no_entity, 'row')} with no entity ID.")
        if self.no_date:
            notes.append(f"Left out {counted(self.no_date, 'row')} with no date.")
        return notes


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def compute(
    logic: Logic,
    source: Relation,
    macros: Macros,
    engine: Engine,
    budget: Budget | None = None,
    find_calendar: FindCalendar = find_national,
) -> Computed:
    return _compute(logic, source, macros, None, engine, budget, find_calendar)


def preview(
    logic: Logic,
    source: Relation,
    macros: Macros,
    limit: int,
    budget: Budget | None = None,
    find_calendar: FindCalendar = find_national,
) -> Computed:
    return _compute(logic, source, macros, limit, Engine.DUCKDB, budget, find_calendar)


def latest_day(
    source: Relation, date: DateField, not_after: date, budget: Budget | None = None
) -> date | None:
    """The greatest day that has a row. Dates that do not fit the format are passed over."""
    return rows(latest_day_plan(source, date, not_after), budget=budget)[0][0]


def _compute(
    logic: Logic,
    source: Relation,
    macros: Macros,
    limit: int | None,
    engine: Engine,
    budget: Budget | None,
    find_calendar: FindCalendar,
) -> Computed:
    plans = Lowering(logic, source, macros, find_calendar)
    if logic.date and not source.column(logic.date.field).type.is_temporal:
        _refuse_bad_dates(plans, logic.date, engine, budget)
    fields = output_fields(logic, source)
    if limit is None:
        table = collect(plans.metrics(), engine, budget)
        total = len(table)
    else:
        table, total = _first_rows(plans, limit, engine, budget)
    [(no_entity,)] = rows(plans.no_entity_count(), engine, budget)
    computed = Computed(fields, table.rename_columns([field.name for field in fields]), total, no_entity)
    if not logic.date:
        return computed
    [(no_date,)] = rows(plans.no_date_count(logic.date), engine, budget)
    seen = [day for (day,) in rows(plans.days_with_data(), engine, budget)]
    return replace(computed, no_date=no_date, days_with_data=len(seen), window_days=_length(plans.days, seen))


def _first_rows(plans: Lowering, limit: int, engine: Engine, budget: Budget | None) -> tuple[pa.Table, int]:
    """The IDs alone are cheap to list, and then only the first entities need their metrics computed."""
    total, last_id = 0, None
    for ids in stream(plans.entity_ids(), engine, budget):
        if total < limit <= total + len(ids):
            last_id = ids[0][limit - total - 1].as_py()
        total += len(ids)
    return collect(Limit(plans.metrics(last_id), limit), engine, budget), total


def _refuse_bad_dates(plans: Lowering, dated: DateField, engine: Engine, budget: Budget | None) -> None:
    for (value,) in rows(plans.first_bad_date(dated), engine, budget):
        raise UserError(
            f"“{str(value)[:80]}” in the field “{dated.field}” is not a date in the format {dated.format}. "
            "Choose the format that fits, or leave such rows out with a filter."
        )


def _length(windows: list[Days], seen: list[date]) -> int:
    """All history begins on its first day with data."""
    starts = (days.first or min((day for day in seen if day in days), default=None) for days in windows)
    return sum((days.last - first).days + 1 for days, first in zip(windows, starts, strict=True) if first)
