"""How two results of one tag or audience differ."""

from typing import Any

from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.execution import collect, rows
from workbench.engine.expressions import And, Column, Compare, Expression, IsNull, Literal, Not, Or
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
    Union,
)
from workbench.engine.relation import Relation
from workbench.engine.rowwise import as_text, sql
from workbench.engine.types import BOOLEAN, FLOAT, TEXT, Type

EXAMPLES = 5


def compare(before: Relation, after: Relation, budget: Budget) -> dict[str, Any]:
    """The entities that have a value on each side, and those that gain, lose or change one, with examples.

    A member is an entity with a value.
    """
    if (same := _count_if_same(before, after, budget)) is not None:
        return {"before": same, "after": same, "gained": 0, "lost": 0, "changed": 0, "examples": {}}
    entities = _by_entity(before, after)
    id, had, has, moved = entities.columns
    was_there, is_there = Compare("gt", had, 0), Compare("gt", has, 0)
    moves: dict[str, Expression] = {
        "gained": Not(was_there),
        "lost": Not(is_there),
        "changed": And((was_there, is_there, Compare("gt", moved, 0))),
    }
    tests = {"before": was_there, "after": is_there} | moves
    [counts] = rows(Aggregate(entities, (), tuple(map(_count, tests.values()))), budget=budget)
    found: dict[str, Any] = dict(zip(tests, counts, strict=True))

    def examples(test: Expression) -> list[str]:
        ids = Sort(Project(Filter(entities, test), ((id, id),)), (SortKey(id),))
        return [str(each) for (each,) in rows(Limit(ids, EXAMPLES), budget=budget)]

    return found | {"examples": {name: examples(test) for name, test in moves.items() if found[name]}}


def _count_if_same(before: Relation, after: Relation, budget: Budget) -> int | None:
    """Most metrics of a changed dataset stay as they are, which takes no grouping to see."""
    old, new = (collect(each.plan, Engine.PANDAS, budget).columns for each in (before, after))
    if old != new:
        return None
    return len(old[0].filter(old[-1].is_valid()).unique())


def _by_entity(before: Relation, after: Relation) -> Plan:
    """Each ID, with its number of values before, after, and on one side only."""
    types = [(a.type, b.type) for a, b in zip(before.plan.columns, after.plan.columns, strict=True)]
    sides = []
    for side, is_new in ((before.plan, False), (after.plan, True)):
        terms = [*map(_comparable, side.columns, types), Literal(is_new, BOOLEAN)]
        valued = Filter(side, Not(IsNull(side.columns[-1])))
        sides.append(Project(valued, tuple((Column.new(term.type), term) for term in terms)))
    both = Union(tuple(sides), tuple(Column.new(each.type) for each in sides[0].columns))
    *keys, new = both.columns
    pairs = Aggregate(both, tuple(keys), (_count(Not(new)), _count(new)))
    had, has = (Compare("gt", measure.output, 0) for measure in pairs.measures)
    return Aggregate(pairs, (keys[0],), (_count(had), _count(has), _count(Or((Not(had), Not(has))))))


def _comparable(column: Column, types: tuple[Type, Type]) -> Expression:
    if FLOAT in types and all(each.is_number for each in types):
        # Floats are added up in no fixed order, so their last digits differ by chance.
        return sql("printf('%.10e', CAST(a0 AS DOUBLE))", TEXT, column)
    if types[0] == types[1]:
        return column
    if all(each.is_number for each in types):
        unpadded = r"regexp_replace(CAST(a0 AS TEXT), '(\.\d*[1-9])0+$|\.0+$', '\1')"
        return sql(unpadded, TEXT, column)
    return as_text(column)


def _count(where: Expression) -> Measure:
    return Measure.of(Function.COUNT, None, where)
