"""Brings a version up to date with the rows that have changed, and drops those that are gone.

The cursor is the greatest value in the version itself, so a restore takes it back with the rows.
"""

from collections.abc import Sequence
from contextlib import closing
from datetime import date, datetime, timedelta

import pyarrow as pa

from etl.connections import zones
from etl.connections.tables import Span
from etl.sync.definition import SyncDefinition
from etl.sync.source import Source
from scheduling.context import RunContext
from scheduling.models import Run
from workbench.catalog import reading, writing
from workbench.catalog.models import Dataset, Version
from workbench.engine.arrow import stored_schema
from workbench.engine.execution import rows
from workbench.engine.frames.numbering import ABSENT
from workbench.engine.plan import Aggregate, DataFile, Function, Measure
from workbench.engine.primary_keys import check_key, index_files, index_keys
from workbench.engine.relation import Relation
from workbench.engine.rewriting import Rewriter
from workbench.engine.targets import Target
from workbench.engine.values import Value

CLOCK_CHANGE = timedelta(hours=2)


def mirror(
    definition: SyncDefinition, context: RunContext, dataset: Dataset, source: Source
) -> list[DataFile]:
    target = Target(str(definition.table), definition.fields, definition.key)
    base = writing.current_version(dataset)
    if base and (maker := _maker(definition, base, source)):
        stored = reading.read_version(context.user, dataset, base.pk).relation
        if (start := _start(definition, stored, maker, source)) is not None:
            context.log(f"Reading the rows whose {definition.cursor} is {start} or later, there.")
            span = Span(source.table.columns[definition.cursor], start, or_null=True)
            changed = _fetch(context, source, target, span)
            if (files := _merge(context, source, target, reading.data_files(base), changed)) is not None:
                return files
            context.log(
                "Some rows have appeared behind the cursor. A longer look-back would catch such rows."
            )
    context.log("Reading all its rows.")
    source.converter.emptied.clear()
    return _fetch(context, source, target, None)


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
        start = min(source.there(definition.cursor, last), read_at) - timedelta(minutes=definition.margin)
        # When the clocks go back, later rows get earlier times.
        is_repeated = zone.utcoffset(start) != zone.utcoffset(start.replace(fold=1))
        return start - CLOCK_CHANGE if is_repeated else start
    except OverflowError:
        return None


def _fetch(context: RunContext, source: Source, target: Target, span: Span | None) -> list[DataFile]:
    with closing(source.read(target.fields, span)) as tables:
        files = context.stage.write(target.fields, tables)
    check_key(target, [], files, context.stage.budget)
    return files


def _merge(
    context: RunContext, source: Source, target: Target, stored: Sequence[DataFile], changed: list[DataFile]
) -> list[DataFile] | None:
    """None if the table has keys that neither the stored nor the changed rows have."""
    budget, rewriter = context.stage.budget, Rewriter(context.stage, target.fields)
    by_name = {field.name: field for field in target.fields}
    schema = stored_schema(key := [by_name[name] for name in target.key])
    parts = [table.rename_columns(schema.names) for table in source.read(key)]
    present = index_keys(target, pa.concat_tables([schema.empty_table(), *parts]), budget)
    fresh = index_files(target, changed, budget)
    files, deleted = list[DataFile](), 0
    for file in stored:
        stays = present.find(file) != ABSENT
        deleted += int((~stays).sum())
        if fresh.may_match(file):
            stays &= fresh.find(file) == ABSENT
        files += rewriter.keep(file, stays)
    if sum(file.rows for file in (*files, *changed)) != len(present.keys):
        return None
    context.log(f"Rows read again or new: {len(fresh.keys):,}. Rows that were deleted there: {deleted:,}.")
    return list(rewriter.compact([*files, *changed]))
