"""An audience's exact size, and what each of its parts does to it, in one pass over the entities."""

from collections.abc import Mapping
from dataclasses import dataclass

from tags.audiences.lowering import SUPPRESS, WHEN, Selection
from tags.entities.references import nodes_in
from tags.entities.truth import FALSE, TRUE, combined
from workbench.engine.budget import Budget
from workbench.engine.errors import Place
from workbench.engine.expressions import And, Coalesce, Column, Expression, IsNull, Literal, Not
from workbench.engine.plan import Aggregate, Function, Measure, Project
from workbench.engine.types import BOOLEAN


@dataclass(frozen=True)
class Effect:
    matches: int
    """The entities in range of which it is true."""
    removes: int
    """Those who would be members, but for it."""
    unknown: int
    """Those of them whom it removes because a value is NULL."""
    adds: int
    """The members who are so only through it."""


@dataclass(frozen=True)
class Count:
    members: int
    """Before any hold-out."""
    entities: int
    """All that it ranges over."""
    effects: Mapping[Place, Effect]
    """By the place in the definition of each test, group and set, and ("suppress",)."""


def count(selection: Selection, budget: Budget | None = None) -> Count:
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.

    # Entities fall into few combinations of truths, and every figure is a sum over those.
    columns = {place: Column.new(BOOLEAN) for place in selection.truths}
    in_range = selection.frame.lined_up(budget or Budget())
    tested = Project(in_range, tuple((columns[place], each) for place, each in selection.truths.items()))
    size = Measure.of(Function.COUNT, None)
    combinations = Aggregate(tested, tuple(columns.values()), (size,))
    truths: dict[Place, Expression] = dict(columns)
    groups = {
        place: combined(node, place, truths) for place, node in nodes_in(selection.definition.when, WHEN)
    }
    parts, is_member = groups | truths, _is_true(selection.is_member(truths))
    wanted: list[Expression] = [is_member, TRUE]
    for place, truth in parts.items():
        helps, hinders = (FALSE, TRUE) if place[0] in ("exclude", *SUPPRESS) else (TRUE, FALSE)
        removed = And((Not(is_member), selection.is_member(truths | {place: helps})))
        # Nobody is removed by not being on a list that is included.
        removed = And((removed, FALSE)) if place[0] == "include" else removed
        only_through = Not(_is_true(selection.is_member(truths | {place: hinders})))
        added = And((is_member, only_through, TRUE if helps is TRUE else FALSE))
        wanted += [truth, removed, And((removed, IsNull(truth))), added]
    sums = tuple(Measure.of(Function.SUM, size.output, where) for where in wanted)
    members, entities, *figures = (
        each or 0 for each in rows(Aggregate(combinations, (), sums), budget=budget)[0]
    )
    effects = {place: Effect(*figures[4 * at : 4 * at + 4]) for at, place in enumerate(parts)}
    return Count(members, entities, effects)


def _is_true(predicate: Expression) -> Expression:
    return Coalesce((predicate, Literal(False, BOOLEAN)))
