"""Replaces one business date's rows in a table that keeps every date."""

from contextlib import closing

from django.db import transaction

from etl.sync.definition import SyncDefinition
from etl.sync.source import Source, spellings
from scheduling.context import RunContext
from scheduling.kinds import Output, Result, Update
from workbench.catalog import merging, reading, writing
from workbench.catalog.checks.verdicts import Occasion
from workbench.catalog.models import Dataset
from workbench.engine.conditions import parse_condition
from workbench.engine.execution import stream
from workbench.engine.plan import DataFile
from workbench.engine.targets import Batch, Target
from workbench.engine.types import Kind


def update(definition: SyncDefinition, context: RunContext, dataset: Dataset, source: Source) -> Result:
    day, fields = context.run.business_date, definition.fields
    with closing(source.read(fields, source.day(definition.date, day))) as tables:
        files = context.stage.write(fields, tables)
    target = Target(str(dataset), fields)
    while (stored := writing.current_version(dataset)) is None or stored.fields != fields:
        if not context.run.pk:  # A trial changes nothing.
            return Output(definition.code, writing.Content(fields, files), [])
        _reshape(context, dataset, target)
    kind = next(field.type.kind for field in fields if field.name == definition.date)
    values = [str(each) for each in spellings(day, kind)]
    test = {"op": "in", "value": values} if kind is Kind.TEXT else {"op": "eq", "value": values[0]}
    clean = parse_condition({"field": definition.date, **test})
    return Update(dataset, Batch(target, files), "incremental", clean, definition.code, [], takes_back=False)


def _reshape(context: RunContext, dataset: Dataset, target: Target) -> None:
    """Gives the other dates' rows the picked columns, unless a run for another date has just done so."""
    base, files = writing.current_version(dataset), list[DataFile]()
    added: list[str] = []
    if base:
        old = reading.read_version(context.user, dataset, base.pk).relation
        kept = {field.name: field.name for field in target.fields if field.name in old.names}
        added = [field.name for field in target.fields if field.name not in kept]
        with closing(stream(old.plan, context.engine, context.stage.budget)) as tables:
            files += merging.stage_batch(context.stage, target, old.fields, tables, kept).files
    occasion = Occasion(context.run.business_date, context.run.pk, reshapes=True)
    content = writing.examined(dataset, writing.Content(target.fields, files), context.stage.budget, occasion)
    with transaction.atomic():
        if writing.current_version(Dataset.objects.select_for_update().get(pk=dataset.pk)) == base:
            writing.commit(context.user, dataset, content, f"Run {context.run.pk} set its columns")
    if added:
        context.log(f"In the rows of other dates, {', '.join(added)} is NULL until they are backfilled.")
