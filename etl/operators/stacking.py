"""Puts tables that have the same fields one below another."""

from collections.abc import Sequence

from etl.operators.base import Table
from workbench.engine.expressions import Column
from workbench.engine.plan import Union
from workbench.engine.relation import Relation


def stack(tables: Sequence[Table]) -> Table:
    """A field has the note of the first table that gives it one."""
    first = tables[0].relation
    columns = tuple(Column.new(column.type) for column in first.plan.columns)
    plan = Union(tuple(table.relation.plan for table in tables), columns)
    notes = {name: note for table in reversed(tables) for name, note in table.notes.items()}
    return Table(Relation(plan, first.names), notes, all(table.ordered for table in tables))
