"""An imported list of IDs, and what a run says of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext, ngettext

from scheduling.context import RunContext
from tags.entities.frames import distinct_ids, id_column, unknown_to
from tags.entities.inputs import Inputs, Reader
from tags.entities.populations import population_plan
from tags.models import OfflineDataset
from tags.tagging.constants import literals
from tags.tagging.definition import ListTag
from tags.tagging.references import population_of
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError, placed
from workbench.engine.expressions import Column, Compare, Expression, Not
from workbench.engine.failures import quoted
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Limit,
    Measure,
    Plan,
    Project,
    Sort,
    SortKey,
)
from workbench.engine.predicates import is_empty
from workbench.projects.models import Project as Home

IDS_NAMED = 20
Fetch = Callable[[Plan], list[Any]]
"""The first column of a plan's rows."""


def lower(definition: ListTag, inputs: Inputs) -> Plan:
    """Its distinct rows that have an ID."""
    source = inputs.rows(definition.source)
    with placed("entity", "field"):
        id = id_column(source, definition.entity.field)
        _check_id_type(definition, id, inputs)
    with placed("field"):
        given: Expression = (
            literals([definition.value])[0] if definition.field is None else source.column(definition.field)
        )
    value = Column.new(given.type)
    pairs = Project(Filter(source.plan, Not(is_empty(id))), ((id, id), (value, given)))
    return Aggregate(pairs, (id, value), ())


def _check_id_type(definition: ListTag, id: Column, inputs: Inputs) -> None:
    population = population_plan(population_of(definition), inputs)
    types = [each.fields[0].type for each in datasets_of(inputs.project, definition.entity.type)]
    types = [population.columns[0].type] if population else types
    if types and id.type not in types:
        raise UserError(
            gettext(
                "“{field}” is {type}, but the IDs of {entity} are {known}. "
                "Load the list again with that type."
            ).format(
                field=definition.entity.field, type=id.type, entity=definition.entity.type, known=types[0]
            )
        )


def datasets_of(project: Home, type_code: str) -> list[Dataset]:
    """The type's offline datasets, less those of which not every developer may know the IDs."""
    published = OfflineDataset.objects.filter(project=project).exclude(published=None)
    codes = [
        job.code
        for job in published.select_related("published")
        if job.shown.data.get("entity", {}).get("type") == type_code
    ]
    return list(project.datasets.filter(code__in=codes, restricted=False).order_by("code"))


def examine(definition: ListTag, listed: Plan, inputs: Inputs, context: RunContext) -> Iterator[str]:
    def opened(dataset: Dataset) -> Plan:
        # Found through the run, so that its log follows their permissions. They are no input of the result.
        return context.open(context.find(dataset.code)[0], context.run.business_date).relation.plan

    return _examine(definition, listed, inputs, opened, _fetcher(context.engine, context.stage.budget))


def examine_for(definition: ListTag, listed: Plan, reader: Reader, budget: Budget) -> Iterator[str]:
    """What a run would say, as far as the reader may know."""

    def opened(dataset: Dataset) -> Plan:
        return reader.rows(dataset.code).plan

    return _examine(definition, listed, reader, opened, _fetcher(Engine.DUCKDB, budget))


def _examine(
    definition: ListTag, listed: Plan, inputs: Inputs, opened: Callable[[Dataset], Plan], fetch: Fetch
) -> Iterator[str]:
    """Raises if an ID has two values."""
    id, _ = listed.columns
    values = Measure.of(Function.COUNT, None)
    repeated = Filter(Aggregate(listed, (id,), (values,)), Compare("gt", values.output, 1))
    if count := _count(repeated, fetch):
        raise UserError(
            gettext("{source} gives differing values to {named}. Keep one row for each ID.").format(
                source=definition.source, named=_named(repeated, count, fetch)
            )
        )
    if blank := _count(Filter(inputs.rows(definition.source).plan, is_empty(id)), fetch):
        yield ngettext(
            "Left out {count:,} row with no entity ID.", "Left out {count:,} rows with no entity ID.", blank
        ).format(count=blank)
    unknown = unknown_to(_known(definition, inputs, opened), distinct_ids(listed, id))
    type_code = definition.entity.type
    if unknown is None:
        yield gettext(
            "The IDs are not checked, since {type_code} has no population and no results for this date."
        ).format(type_code=type_code)
    elif count := _count(unknown, fetch):
        yield gettext("The entity type {type_code} does not know {named}. They are kept.").format(
            type_code=type_code, named=_named(unknown, count, fetch)
        )


def _known(definition: ListTag, inputs: Inputs, opened: Callable[[Dataset], Plan]) -> Iterator[Plan]:
    if population := population_plan(population_of(definition), inputs):
        yield population
        return
    for dataset in datasets_of(inputs.project, definition.entity.type):
        with suppress(reading.NoRows):
            yield opened(dataset)


def _fetcher(engine: Engine, budget: Budget) -> Fetch:
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.

    return lambda plan: [row[0] for row in rows(plan, engine, budget)]


def _count(plan: Plan, fetch: Fetch) -> int:
    return fetch(Aggregate(plan, (), (Measure.of(Function.COUNT, None),)))[0]


def _named(plan: Plan, count: int, fetch: Fetch) -> str:
    first = fetch(Limit(Sort(plan, (SortKey(plan.columns[0]),)), IDS_NAMED))
    more = " " + gettext("and {more:,} more").format(more=count - IDS_NAMED) if count > IDS_NAMED else ""
    return f"{count:,} ID{'s' * (count > 1)}: {', '.join(quoted(str(id)) for id in first)}{more}"
