"""Computes an offline dataset for one business date, and what its run log says about it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

import pyarrow as pa
from django.utils.translation import gettext, ngettext

from scheduling.calendars.days import FindCalendar
from scheduling.calendars.national import find_national
from tags.offline.logic import DateField, Logic
from tags.offline.lowering import Lowering, latest_day_plan, output_fields
from tags.offline.windows import Days
from workbench.engine.arrow import result_schema
from workbench.engine.budget import Budget
from workbench.engine.daily.answering import Answer, answer
from workbench.engine.daily.cache import Cache
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import collect, engine_for, rows, stream
from workbench.engine.macros import Macros
from workbench.engine.plan import Limit, Plan
from workbench.engine.relation import Relation
from workbench.engine.trees import stored_rows
from workbench.engine.types import Field

_DAYS_AHEAD = 31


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
    reused_days: int | None = None
    """The days that were not read again, if it was computed from partials."""
    kept: Plan | None = None
    """On a cluster the rows stay in files, which this reads, and the table is empty."""

    def batches(self, budget: Budget) -> Iterable[pa.Table]:
        return stream(self.kept, budget=budget) if self.kept else [self.table]

    def notes(self) -> list[str]:
        notes = []
        if self.window_days:
            notes.append(
                ngettext(
                    "{filled:,} of the window's {count:,} day had data.",
                    "{filled:,} of the window's {count:,} days had data.",
                    self.window_days,
                ).format(count=self.window_days, filled=self.days_with_data)
            )
        elif self.window_days == 0:
            notes.append(gettext("No day up to the business date had data."))
        if self.no_entity:
            notes.append(
                ngettext(
                    "Left out {count:,} row with no entity ID.",
                    "Left out {count:,} rows with no entity ID.",
                    self.no_entity,
                ).format(count=self.no_entity)
            )
        if self.no_date:
            notes.append(
                ngettext(
                    "Left out {count:,} row with no date.",
                    "Left out {count:,} rows with no date.",
                    self.no_date,
                ).format(count=self.no_date)
            )
        return notes


@dataclass(frozen=True)
class Partials:
    """Where a job's runs keep what they have worked out for each day."""

    cache: Cache
    job: int
    last_date: date | None = None
    """Of the backfill that the run is part of."""


def compute(
    logic: Logic,
    source: Relation,
    macros: Macros,
    engine: Engine,
    budget: Budget | None = None,
    find_calendar: FindCalendar = find_national,
    partials: Partials | None = None,
) -> Computed:
    plans, budget = Lowering(logic, source, macros, find_calendar), budget or Budget()
    _refuse_bad_dates(plans, logic, source, engine, budget)
    if budget.cluster:
        kept = budget.cluster.rows(plans.metrics(), budget).kept()
        none = result_schema(kept.columns).empty_table()
        return replace(_counted(logic, source, plans, none, stored_rows(kept), engine, budget), kept=kept)
    if partials and logic.date and (found := _by_day(plans, partials, engine, budget)):
        computed = _named(logic, source, found.table, len(found.table), found.nameless)
        computed = replace(computed, reused_days=found.reused_days)
        return _with_days(computed, plans, logic.date, found.days, engine, budget)
    table = collect(plans.metrics(), engine, budget)
    return _counted(logic, source, plans, table, len(table), engine, budget)


def preview(
    logic: Logic,
    source: Relation,
    macros: Macros,
    limit: int,
    budget: Budget | None = None,
    find_calendar: FindCalendar = find_national,
) -> Computed:
    plans, engine = Lowering(logic, source, macros, find_calendar), Engine.DUCKDB
    _refuse_bad_dates(plans, logic, source, engine, budget)
    return _counted(logic, source, plans, *_first_rows(plans, limit, engine, budget), engine, budget)


def latest_day(
    source: Relation, date: DateField, not_after: date, budget: Budget | None = None
) -> date | None:
    """The greatest day that has a row. Dates that do not fit the format are passed over."""
    return rows(latest_day_plan(source, date, not_after), budget=budget)[0][0]


def _by_day(plans: Lowering, partials: Partials, engine: Engine, budget: Budget) -> Answer | None:
    if engine_for(plans.metrics(), engine, budget) is not Engine.PANDAS:
        return None
    if not plans.days or plans.days[0].first == (last := plans.days[-1].last):
        return None  # No other date would use the one day.
    ahead = min((partials.last_date - plans.business_date).days, _DAYS_AHEAD) if partials.last_date else 0
    later = [Days(last + timedelta(1), last + timedelta(ahead))] if ahead > 0 else []
    return answer(plans.question(later), partials.cache, str(partials.job), budget)


def _counted(
    logic: Logic,
    source: Relation,
    plans: Lowering,
    table: pa.Table,
    total: int,
    engine: Engine,
    budget: Budget | None,
) -> Computed:
    [(no_entity,)] = rows(plans.no_entity_count(), engine, budget)
    computed = _named(logic, source, table, total, no_entity)
    if not logic.date:
        return computed
    seen = [day for (day,) in rows(plans.days_with_data(), engine, budget)]
    return _with_days(computed, plans, logic.date, seen, engine, budget)


def _named(logic: Logic, source: Relation, table: pa.Table, total: int, no_entity: int) -> Computed:
    fields = output_fields(logic, source)
    return Computed(fields, table.rename_columns([field.name for field in fields]), total, no_entity)


def _with_days(
    computed: Computed,
    plans: Lowering,
    dated: DateField,
    seen: Collection[date],
    engine: Engine,
    budget: Budget | None,
) -> Computed:
    [(no_date,)] = rows(plans.no_date_count(dated), engine, budget)
    return replace(computed, no_date=no_date, days_with_data=len(seen), window_days=_length(plans.days, seen))


def _first_rows(plans: Lowering, limit: int, engine: Engine, budget: Budget | None) -> tuple[pa.Table, int]:
    """The IDs alone are cheap to list, and then only the first entities need their metrics computed."""
    total, last_id = 0, None
    for ids in stream(plans.entity_ids(), engine, budget):
        if total < limit <= total + len(ids):
            last_id = ids[0][limit - total - 1].as_py()
        total += len(ids)
    return collect(Limit(plans.metrics(last_id), limit), engine, budget), total


def _refuse_bad_dates(
    plans: Lowering, logic: Logic, source: Relation, engine: Engine, budget: Budget | None
) -> None:
    if not (dated := logic.date) or source.column(dated.field).type.is_temporal:
        return
    for (value,) in rows(plans.first_bad_date(dated), engine, budget):
        raise UserError(
            gettext(
                "“{value}” in the field “{field}” is not a date in the format {format}. "
                "Choose the format that fits, or leave such rows out with a filter."
            ).format(value=str(value)[:80], field=dated.field, format=dated.format)
        )


def _length(windows: list[Days], seen: Collection[date]) -> int:
    """All history begins on its first day with data."""
    starts = (days.first or min((day for day in seen if day in days), default=None) for days in windows)
    return sum((days.last - first).days + 1 for days, first in zip(windows, starts, strict=True) if first)
