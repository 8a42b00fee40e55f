"""Turns a job's result into a batch for a stored table: mapped, fitted, and with each key once."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from workbench.engine.arrow import arrow_type, result_schema
from workbench.engine.errors import UserError
from workbench.engine.fitting import Misfit, fit
from workbench.engine.frames.batches import spans
from workbench.engine.holding import hold, room_in
from workbench.engine.primary_keys import index_keys
from workbench.engine.relation import Relation
from workbench.engine.rewriting import Stage
from workbench.engine.targets import Batch, Target
from workbench.engine.types import Field
from workbench.engine.words import gettext


def make_batch(
    stage: Stage,
    target: Target,
    fields: Sequence[Field],
    tables: Iterable[pa.Table],
    mapping: Mapping[str, str],
) -> Batch:
    sources, relation = _sources(target, fields, mapping), Relation.scan(target.fields)
    if cluster := stage.budget.cluster:
        from workbench.engine.spark import batching  # Only work on a cluster imports its executor.

        return (
            batching.make_batch(stage, target, cluster.own(tables), sources) if fields else Batch(target, [])
        )
    key = [relation.column(name).id for name in target.key]
    schema = result_schema(relation.plan.columns)
    fitted = (
        pa.table(
            [_column(table, sources.get(field.name), field, target) for field in target.fields], schema=schema
        )
        for table in tables
    )
    if not key:
        return Batch(target, stage.write(target.fields, fitted, target.partition_by))
    rows = hold(fitted, relation.plan.columns, room_in(stage.budget), stage.budget).table
    last = index_keys(target, rows.select(key), stage.budget).last_of_each()
    winners = (rows[span].filter(last[span]) for span in spans(len(rows)))
    return Batch(target, stage.write(target.fields, winners, target.partition_by), int((~last).sum()))


def _sources(target: Target, fields: Sequence[Field], mapping: Mapping[str, str]) -> dict[str, int]:
    """For each field of the target that is fed, the position of the column that feeds it."""
    names = [field.name for field in fields]
    sources: dict[str, int] = {}
    for source, name in mapping.items():
        if source not in names:
            raise UserError(
                gettext("“{source}” is mapped to {name}, but the output has no such field.").format(
                    source=source, name=target.name
                )
            )
        if name not in (field.name for field in target.fields):
            raise UserError(
                gettext("“{source}” is mapped to “{name}”, but {target_name} has no such field.").format(
                    source=source, name=name, target_name=target.name
                )
            )
        if name in sources:
            raise UserError(
                gettext("Both “{first}” and “{source}” are mapped to “{name}” of {table}.").format(
                    first=names[sources[name]], source=source, name=name, table=target.name
                )
            )
        sources[name] = names.index(source)
    return sources


def _column(table: pa.Table, source: int | None, field: Field, target: Target) -> pa.Array | pa.ChunkedArray:
    if source is None:
        return pa.nulls(len(table), arrow_type(field.type))
    try:
        return fit(table.column(source), field.type)
    except Misfit as misfit:
        raise UserError(target.misfit(field, str(misfit))) from None
