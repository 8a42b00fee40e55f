"""Replaces one business date's rows in a table that keeps every date."""

from contextlib import closing

from etl.sync.definition import SyncDefinition
from etl.sync.source import Source, spellings
from scheduling.context import RunContext
from scheduling.kinds import Output, Result, Update
from workbench.catalog import writing
from workbench.catalog.models import Dataset
from workbench.engine.conditions import Condition, parse_condition
from workbench.engine.dateformats import DateFormat
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.failures import quoted
from workbench.engine.plan import Aggregate
from workbench.engine.relation import Relation
from workbench.engine.targets import Batch, Target
from workbench.engine.types import Kind

FORMATS = (DateFormat.parse("yyyymmdd"), DateFormat.parse("yyyy-mm-dd"))
SAMPLE = 100


def update(definition: SyncDefinition, context: RunContext, dataset: Dataset, source: Source) -> Result:
    day, fields = context.run.business_date, definition.fields
    with closing(source.read(fields, source.day(definition.date, day))) as tables:
        files = context.stage.write(fields, tables)
    if not any(file.rows for file in files):
        _check_spelling(definition, source)
    stored = writing.current_version(dataset)
    if not context.run.pk and (stored is None or stored.fields != fields):  # A trial shows the day alone.
        return Output(definition.code, writing.Content(fields, files), [])
    clean = _same_day(definition, context, Relation.scan(fields, files))
    batch = Batch(Target(str(dataset), fields), files)
    return Update(dataset, batch, "incremental", clean, definition.code, [], takes_back=False, reshapes=True)


def _same_day(definition: SyncDefinition, context: RunContext, fetched: Relation) -> Condition:
    column = fetched.column(definition.date)
    values = [str(each) for each in spellings(context.run.business_date, column.type.kind)]
    if column.type.kind is not Kind.TEXT:
        return parse_condition({"field": definition.date, "op": "eq", "value": values[0]})
    # A database also finds a text that is padded with spaces.
    values += [text for (text,) in rows(Aggregate(fetched.plan, (column,), ()), budget=context.stage.budget)]
    return parse_condition({"field": definition.date, "op": "in", "value": values})


def _check_spelling(definition: SyncDefinition, source: Source) -> None:
    """Dates that are spelled otherwise would make every day an empty one."""
    [field] = (each for each in definition.fields if each.name == definition.date)
    if field.type.is_temporal:
        return
    sample = [
        value for part in source.read([field], limit=SAMPLE) for value in part[0].drop_null().to_pylist()
    ]
    if sample and not any(format.read(str(value).rstrip()) for value in sample for format in FORMATS):
        raise UserError(
            f"The column “{field.name}” has {quoted(str(sample[0]))}, and no date like 20240310 or "
            "2024-03-10. Edit the sync, and choose another date column."
        )
