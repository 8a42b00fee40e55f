"""Makes the batch for a stored table on the cluster, as `engine/batching.py` does in the worker."""

from collections.abc import Mapping

from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare, Expression, IsNull, Literal
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Measure,
    Project,
    Scan,
    SortKey,
    Window,
    Windowed,
)
from workbench.engine.primary_keys import refuse_nulls
from workbench.engine.rewriting import Stage
from workbench.engine.spark.executor import RemoteRows
from workbench.engine.spark.fitting import fitted
from workbench.engine.spark.scanning import POSITION
from workbench.engine.targets import Batch, Target
from workbench.engine.trees import only, stored_rows
from workbench.engine.types import INTEGER, Field


def make_batch(stage: Stage, target: Target, given: RemoteRows, sources: Mapping[str, int]) -> Batch:
    def value(field: Field) -> Expression:
        if field.name not in sources:
            return Literal(None, field.type)
        before, _, after = target.misfit(field, "\0").rpartition("\0")
        return fitted(given.plan.columns[sources[field.name]], field.type, before, after)

    outputs = tuple((Column.new(field.type), value(field)) for field in target.fields)
    new = RemoteRows(Project(given.plan, outputs), stage.budget)
    if not target.key:
        batch = Batch(target, stage.write(target.fields, new, target.partition_by))
    else:
        batch = _last_of_each_key(stage, target, new.kept())
    given.counted = new.count()
    return batch


def _last_of_each_key(stage: Stage, target: Target, new: Scan) -> Batch:
    names = [field.name for field in target.fields]
    key = tuple(new.columns[names.index(name)] for name in target.key)
    nulls = tuple(Measure.of(Function.COUNT, None, IsNull(column)) for column in key)
    refuse_nulls(target, rows(Aggregate(new, (), nulls), budget=stage.budget)[0])
    position, place = Column.new(INTEGER), Windowed(Column.new(INTEGER), "row_number")
    placed = Scan(new.files, (*new.reads, (position, POSITION)))
    numbered = Window(placed, key, (SortKey(position, descending=True),), (place,))
    last = RemoteRows(only(Filter(numbered, Compare("eq", place.output, 1)), new.columns), stage.budget)
    files = stage.write(target.fields, last, target.partition_by)
    return Batch(target, files, stored_rows(new) - last.count())
