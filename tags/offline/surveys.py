"""Looks over rows that should be one for each ID."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pyarrow as pa
from django.utils.translation import gettext, ngettext

from tags.offline.methods.keyed import Lowered
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError
from workbench.engine.execution import rows, stream
from workbench.engine.expressions import Compare, Not
from workbench.engine.failures import quoted
from workbench.engine.holding import hold, room_in
from workbench.engine.plan import Aggregate, Filter, Function, Limit, Measure, Sort, SortKey, Sql
from workbench.engine.predicates import is_empty
from workbench.engine.relation import Relation
from workbench.engine.trees import bottom_up


@dataclass(frozen=True)
class Survey:
    kept: Relation
    """The rows that have an ID, in its order."""
    count: int
    notes: list[str]
    repeats: str
    """What to tell the user if an ID has several rows."""
    engine: Engine
    budget: Budget

    def batches(self) -> Iterator[pa.Table]:
        return stream(self.kept.plan, self.engine, self.budget)


def survey(lowered: Lowered, engine: Engine, budget: Budget) -> Survey:
    if lowered.misdated:
        for (value,) in rows(lowered.misdated.limit(1).plan, engine, budget):
            raise UserError(
                gettext(
                    "{value} in the field “{field}” does not fit the date's format. "
                    "Choose the format that fits, or leave such rows out with a filter."
                ).format(value=quoted(str(value)), field=lowered.misdated.names[0])
            )
    found = _computed_once(lowered.relation, engine, budget)
    name, id = found.names[0], found.plan.columns[0]
    has_id = Not(is_empty(id))
    measures = (
        Measure.of(Function.COUNT, None),
        Measure.of(Function.COUNT, None, has_id),
        Measure.of(Function.COUNT_DISTINCT, id, has_id),
    )
    [(total, count, distinct)] = rows(Aggregate(found.plan, (), measures), engine, budget)
    notes = [
        ngettext(
            "Left out {count:,} row with no entity ID.",
            "Left out {count:,} rows with no entity ID.",
            total - count,
        ).format(count=total - count)
    ] * (total > count)
    if lowered.undated:
        [(undated,)] = rows(Aggregate(lowered.undated.plan, (), measures[:1]), engine, budget)
        notes += [
            ngettext(
                "Left out {count:,} row with no date.", "Left out {count:,} rows with no date.", undated
            ).format(count=undated)
        ] * bool(undated)
    kept = found.where(has_id)
    repeats = _repeats(kept, count - distinct, engine, budget) if distinct < count else ""
    return Survey(kept.sort(name), count, notes, repeats, engine, budget)


def _computed_once(relation: Relation, engine: Engine, budget: Budget) -> Relation:
    """A query is held, so that the rows that are counted are those that are stored."""
    if not any(isinstance(node, Sql) for node in bottom_up(relation.plan)):
        return relation
    if budget.cluster:
        return Relation(budget.cluster.rows(relation.plan, budget).kept(), relation.names)
    with closing(stream(relation.plan, engine, budget)) as tables:
        return Relation(hold(tables, relation.plan.columns, room_in(budget), budget), relation.names)


def _repeats(kept: Relation, surplus: int, engine: Engine, budget: Budget) -> str:
    id, times = kept.plan.columns[0], Measure.of(Function.COUNT, None)
    repeated = Filter(Aggregate(kept.plan, (id,), (times,)), Compare("gt", times.output, 1))
    [(value, count)] = rows(Limit(Sort(repeated, (SortKey(times.output, True),)), 1), engine, budget)
    others = (" " + gettext("Other IDs are repeated too.")) * (surplus > count - 1)
    return gettext(
        "The ID {id} in “{field}” is repeated: it has {count:,} rows.{others} An offline dataset has one row "
        "for each ID. Filter or group the rows, or choose another ID field."
    ).format(id=quoted(str(value)), field=kept.names[0], count=count, others=others)
