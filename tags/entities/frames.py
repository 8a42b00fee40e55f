"""One row for each entity, with its tags side by side."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from django.utils.translation import gettext

from tags.entities.inputs import Inputs
from workbench.engine.budget import Budget
from workbench.engine.conditions import Node, Op, Test
from workbench.engine.errors import Finding, Invalid, Place, UserError
from workbench.engine.expressions import Coalesce, Column, Compare, Expression, IsNull, Literal, Not
from workbench.engine.plan import Aggregate, Filter, Function, Join, Measure, Plan, Project, Scan
from workbench.engine.predicates import bind, is_empty
from workbench.engine.relation import Relation
from workbench.engine.types import INTEGER, TEXT
from workbench.engine.values import Value, parse_value

AFFIRMED = {Op.NE: Op.EQ, Op.NOT_IN: Op.IN, Op.NOT_BETWEEN: Op.BETWEEN, Op.NOT_CONTAINS: Op.CONTAINS}


@dataclass
class _Part:
    """Rows with one ID each, and what is taken from them."""

    plan: Plan
    id: Column
    taken: dict[Column, Column]
    ranges: bool


def id_column(relation: Relation, name: str) -> Column:
    if (column := relation.column(name)).type not in (TEXT, INTEGER):
        raise UserError(
            gettext("“{name}” is {type}. Choose a text or integer field for the entity ID.").format(
                name=name, type=column.type
            )
        )
    return column


def distinct_ids(plan: Plan, id: Column) -> Plan:
    return Aggregate(Filter(plan, Not(is_empty(id))), (id,), ())


def unknown_to(known: Iterable[Plan], ids: Plan) -> Plan | None:
    """The IDs that none of them has. None if none has IDs of that type. Each has them as its first column."""
    unknown, id = ids, ids.columns[0]
    for plan in known:
        if plan.columns[0].type == id.type:
            key = Column.new(id.type)
            unknown = Join(unknown, Project(plan, ((key, plan.columns[0]),)), "anti", ((id, key),))
    return None if unknown is ids else unknown


class Frame:
    """Ask it for values and tests, and then for the plan that has them.

    It ranges over the population or, with none, over every ID of what was asked for with `ranges`.
    """

    def __init__(self, inputs: Inputs, population: Plan | None, only: Value | None = None) -> None:
        self._inputs, self._only, self._has_population = inputs, only, population is not None
        self._parts: dict[Hashable, _Part] = {}
        self._values: dict[str, Column] = {}
        self._unfilled: dict[Column, Column] = {}
        self._homes: dict[str, _Part] = {}
        self._first: tuple[str, Column] | None = None
        self.zeros: dict[Column, Value] = {}
        """The values of an ID with no row at all, where they are not NULL."""
        if population:
            self._part(population, gettext("the population"), population, population.columns[0], ranges=True)

    def value(self, tag: str, ranges: bool = True) -> Column:
        """A count or a sum is 0 where the tag has none."""
        if self._inputs.has_several(tag):
            raise UserError(
                gettext("{tag} gives each entity several values. Only a condition can test it.").format(
                    tag=tag
                )
            )
        if tag not in self._values:
            self._homes[tag], source = self._home(tag)
            self._values[tag] = column = Column.new(source.type)
            if (traits := self._inputs.traits(tag)) and traits.counts and column.type.is_number:
                self.zeros[column] = parse_value("0", column.type)
                self._unfilled[column] = Column.new(column.type)
            self._homes[tag].taken[self._unfilled.get(column, column)] = source
        self._homes[tag].ranges |= ranges and not self._has_population
        return self._values[tag]

    def test(self, test: Test, ranges: bool = True) -> Expression:
        """Of several values, any may pass a test; its negation holds if none does."""
        if not self._inputs.has_several(test.field):
            return self._bound(test, self.value(test.field, ranges))
        rows = self._inputs.rows(test.field)
        id, value = rows.plan.columns
        op = Op.NOT_EMPTY if test.op.takes == "none" else AFFIRMED.get(test.op, test.op)
        hits = Measure.of(Function.COUNT, None, self._bound(test.model_copy(update={"op": op}), value))
        counted = Aggregate(rows.plan, (id,), (hits,))
        part = self._part(counted, test.field, counted, id, ranges and not self._has_population)
        part.taken[column := Column.new(INTEGER)] = hits.output
        found = Not(IsNull(column)) if op is Op.NOT_EMPTY else Compare("gt", column, 0)
        return found if op is test.op else Not(found)

    def tests(self, nodes: Iterable[tuple[Place, Node]], ranges: bool = True) -> dict[Place, Expression]:
        """Raises `Invalid`, with a finding for each test that does not fit."""
        bound, findings = {}, []
        for place, node in nodes:
            if isinstance(node, Test):
                self._inputs.rows(node.field)  # A missing result is no fault of the condition.
                try:
                    bound[place] = self.test(node, ranges)
                except UserError as error:
                    findings.append(Finding(place, str(error)))
        if findings:
            raise Invalid(findings)
        return bound

    def among(self, name: str, ids: Plan, ranges: bool) -> Expression:
        """`ids` has distinct IDs in its first column."""
        id = ids.columns[0]
        part = self._part(object(), name, ids, id, ranges and not self._has_population)
        part.taken[column := Column.new(id.type)] = id
        return Not(IsNull(column))

    def build(self) -> tuple[Plan, Column]:
        """The plan, and its ID."""
        first, *others = self._ordered()
        plan, id = self._opened(first)
        for part in others:
            right, key = self._opened(part)
            plan = Join(plan, right, "full" if part.ranges else "left", ((id, key),))
            if part.ranges:
                kept = tuple((each, each) for each in plan.columns if each not in (id, key))
                either, id = Coalesce((id, key)), Column.new(id.type)
                plan = Project(plan, ((id, either), *kept))
        return self._filled(plan), id

    def lined_up(self, budget: Budget) -> Plan:
        """The rows of `build`, read now and kept, for a page that asks about them again and again."""
        from workbench.engine.lining import lined_up  # Only work on rows imports the data stack.

        parts = self._ordered()
        sides, ranging = [self._opened(part)[0] for part in parts], sum(part.ranges for part in parts) or 1
        return self._filled(lined_up(sides[:ranging], sides[ranging:], budget))

    def _ordered(self) -> list[_Part]:
        return sorted(self._parts.values(), key=lambda part: not part.ranges)

    def _filled(self, plan: Plan) -> Plan:
        filled = {
            raw: (column, Coalesce((raw, Literal(self.zeros[column], raw.type))))
            for column, raw in self._unfilled.items()
        }
        return Project(plan, tuple(filled.get(each, (each, each)) for each in plan.columns))

    def _opened(self, part: _Part) -> tuple[Plan, Column]:
        id = Column.new(part.id.type)
        rows = part.plan if self._only is None else Filter(part.plan, Compare("eq", part.id, self._only))
        return Project(rows, ((id, part.id), *part.taken.items())), id

    def _bound(self, test: Test, column: Column) -> Expression:
        return bind(test, Relation(Scan((), ((column, ""),)), (test.field,)), self._inputs.macros)

    def _part(self, key: Hashable, name: str, plan: Plan, id: Column, ranges: bool) -> _Part:
        first, known = self._first = self._first or (name, id)
        if known.type != id.type:
            raise UserError(
                gettext(
                    "The IDs of {name} are {id_type}, but those of {first} are {known_type}. "
                    "Load or cast one of them with the other's type."
                ).format(name=name, id_type=id.type, first=first, known_type=known.type)
            )
        return self._parts.setdefault(key, _Part(plan, id, {}, ranges))

    def _home(self, tag: str) -> tuple[_Part, Column]:
        """Tags that show one dataset share a part, so that they need no join."""
        plan = self._inputs.rows(tag).plan
        id, value = plan.columns
        if isinstance(plan, Project):
            match [term for _, term in plan.outputs]:
                case [Column() as id, Column() as value]:
                    plan = plan.input
                case _:
                    id, value = plan.columns
        if not (isinstance(plan, Scan) and plan.files):
            return self._part((plan, id), tag, plan, id, ranges=False), value
        stored = dict(plan.reads)
        part = self._part((plan.files, *stored.values(), stored[id]), tag, plan, id, ranges=False)
        assert isinstance(part.plan, Scan)
        return part, next(column for column, name in part.plan.reads if name == stored[value])
