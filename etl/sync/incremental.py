"""Brings a version up to date with the rows that have changed, and drops those that are gone.

The cursor is the greatest value in the version itself, so a restore takes it back with the rows. The result
is held against every row's key and cursor, so a row that was committed late costs time and is never lost.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np

from etl.connections import zones
from etl.connections.tables import Span
from etl.sync.definition import SyncDefinition
from etl.sync.source import Source
from scheduling.context import RunContext
from scheduling.models import Run
from workbench.catalog import reading, writing
from workbench.catalog.erasing.screening import Screen
from workbench.catalog.models import Dataset, Version
from workbench.catalog.writing import Content
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import collect, rows
from workbench.engine.expressions import Compare, IsNull, Not, Or
from workbench.engine.failures import quoted
from workbench.engine.frames.numbering import ABSENT
from workbench.engine.plan import Aggregate, DataFile, Filter, Function, Join, Limit, Measure
from workbench.engine.primary_keys import KeyIndex, index_files
from workbench.engine.relation import Relation
from workbench.engine.rewriting import Rewriter
from workbench.engine.targets import Target
from workbench.engine.values import Value, value_text


def mirror(definition: SyncDefinition, context: RunContext, dataset: Dataset, source: Source) -> Content:
    base = writing.current_version(dataset)
    if base and (maker := _maker(definition, base, source)):
        stored = reading.read_version(context.user, dataset, base.pk).relation
        if (start := _start(definition, stored, maker, source)) is not None:
            context.log(f"Reading the rows whose {definition.cursor} is {start} or later, there.")
            span = Span(source.table.columns[definition.cursor], start, or_null=True)
            changed = _fetch(definition, context, source, span)
            if merged := _merge(
                definition, context, source, reading.data_files(base), changed, Screen.of(dataset)
            ):
                return merged
            context.log("Some rows have changed behind the cursor. A longer look-back would catch such rows.")
    context.log("Reading all its rows.")
    source.converter.emptied.clear()
    return Content(definition.fields, _fetch(definition, context, source, None))


def _maker(definition: SyncDefinition, version: Version, source: Source) -> Run | None:
    """The run that read these rows, if it read them from the same place and in the same way."""
    run = (version.original or version).runs.select_related("revision").first()
    if not (run and run.started_at and run.started_at > source.session.connection.moved_at):
        return None
    return run if getattr(run.revision.definition, "extract", None) == definition.extract else None


def _start(definition: SyncDefinition, stored: Relation, maker: Run, source: Source) -> Value | None:
    """It is included, since more rows may have got the last value since."""
    greatest = Measure.of(Function.MAX, stored.column(definition.cursor))
    [(last,)] = rows(Aggregate(stored.plan, (), (greatest,)), budget=source.session.budget)
    if not isinstance(last, date):
        return None if last is None else last - definition.margin
    assert maker.started_at
    zone = zones.zone_of(source.table.columns[definition.cursor], source.session.connection)
    # One row that is dated in the future must not hide every change until then.
    read_at = maker.started_at.astimezone(zone).replace(tzinfo=None, fold=0)
    try:
        if not isinstance(last, datetime):
            return min(last, read_at.date()) - timedelta(days=definition.margin)
        return min(source.there(definition.cursor, last), read_at) - timedelta(minutes=definition.margin)
    except OverflowError:
        return None


def _fetch(
    definition: SyncDefinition, context: RunContext, source: Source, span: Span | None
) -> list[DataFile]:
    with closing(source.read(definition.fields, span)) as tables:
        files = context.stage.write(definition.fields, tables)
    fetched, count = Relation.scan(definition.fields, files), Measure.of(Function.COUNT, None)
    key = tuple(map(fetched.column, definition.key))
    unsound = Or((Compare("gt", count.output, 1), *map(IsNull, key)))
    faults = Limit(Filter(Aggregate(fetched.plan, key, (count,)), unsound), 1)
    for *values, times in rows(faults, budget=context.stage.budget):
        spelled = ("is NULL" if value is None else f"= {quoted(value_text(value))}" for value in values)
        found = ", ".join(map(" ".join, zip(definition.key, spelled, strict=True)))
        raise UserError(
            f"{found} in {times:,} of the rows of {definition.table}. "
            "Edit the sync, and choose a key that every row has and no two share."
        )
    return files


def _merge(
    definition: SyncDefinition,
    context: RunContext,
    source: Source,
    stored: Sequence[DataFile],
    changed: list[DataFile],
    screen: Screen,
) -> Content | None:
    """None if a row there has a key or a cursor that neither the stored nor the changed rows give it."""
    fields, key, budget = definition.fields, definition.key, context.stage.budget
    target, rewriter = Target(str(definition.table), fields, key), Rewriter(context.stage, fields)
    ids = [fields[at].name for at, _ in screen.places(fields)]
    stamp = [field for field in fields if field.name in (*key, definition.cursor, *ids)]
    uncounted = replace(source, converter=replace(source.converter, emptied=Counter()))
    with closing(uncounted.read(stamp)) as tables:
        stamps = context.stage.write(stamp, tables)
    # The source still has the rows of erased entities, which would pass for ones that the cursor missed.
    stamps = [kept for file in stamps for kept in screen.passed(context.stage, stamp, file)]
    changed = [kept for file in changed for kept in screen.passed(context.stage, fields, file)]
    present = Relation.scan(stamp, stamps).select({name: name for name in (*key, definition.cursor)})
    stored_keys = Relation.scan(fields, stored).select({name: name for name in key})
    gone = KeyIndex(target, collect(_missing(stored_keys, present, key), Engine.DUCKDB, budget), budget)
    fresh, files = index_files(target, changed, budget), list[DataFile]()
    for file in stored:
        misses = [index.find(file) == ABSENT for index in (gone, fresh) if index.may_match(file)]
        files += rewriter.keep(file, np.all(misses, axis=0)) if misses else [file]
    files += changed
    dated = present.where(Not(IsNull(present.column(definition.cursor))))
    behind = Limit(_missing(dated, Relation.scan(fields, files), present.names), 1)
    if sum(file.rows for file in files) != sum(file.rows for file in stamps) or rows(behind, budget=budget):
        return None
    context.log(
        f"Rows read again or new: {len(fresh.keys):,}. Rows that were deleted there: {len(gone.keys):,}."
    )
    added = sum(file.rows for file in files) - sum(file.rows for file in stored) + len(gone.keys)
    tally = (len(gone.keys), len(fresh.keys) - added, added)
    return Content(fields, list(rewriter.compact(files)), tally=tally)


def _missing(wanted: Relation, among: Relation, by: Sequence[str]) -> Join:
    return Join(wanted.plan, among.plan, "anti", tuple((wanted.column(n), among.column(n)) for n in by))
