"""How a tag's values are spread among an audience's members, and among everyone."""

from dataclasses import dataclass

from django.utils.translation import gettext

from tags.entities.definition import Population
from tags.entities.frames import Frame
from tags.entities.inputs import Reader
from tags.entities.populations import population_plan
from tags.entities.tag_conditions import TagChoice
from workbench.engine.budget import Budget
from workbench.engine.conditions import Op, Test
from workbench.engine.execution import rows
from workbench.engine.expressions import And, Column, Compare, Expression, IsNull, Not, Or
from workbench.engine.plan import Aggregate, Function, Join, Measure, Plan, Project
from workbench.engine.profiles import Bar, profile
from workbench.engine.relation import Relation
from workbench.engine.types import BOOLEAN, Kind
from workbench.projects import access
from workbench.ui.charts import Chart


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def ratio(self) -> float:
        return self.count / self.total if self.total else 0

    def __str__(self) -> str:
        return (
            gettext("under {share}").format(share="0.1%") if 0 < self.ratio < 0.001 else f"{self.ratio:.1%}"
        )


@dataclass(frozen=True)
class Line:
    label: str
    members: Share
    everyone: Share

    @property
    def lift(self) -> str:
        return f"{self.members.ratio / self.everyone.ratio:.1f}×" if self.members.total else "—"


def compare(
    members: Relation, tag: TagChoice, population: Population | None, reader: Reader, budget: Budget
) -> list[Line]:
    """Everyone is the population or, with none, the members and all who have the tag."""
    # Under a limited grant, the rows that are hidden would look like entities with no value.
    access.require(reader.user, access.Action.READ, tag.dataset)
    frame = Frame(reader, population_plan(population, reader))
    is_member = frame.among(gettext("the audience"), members.plan, ranges=True)
    if reader.has_several(tag.reference):
        frame.test(Test(field=tag.reference, op=Op.NOT_EMPTY))
        entities, id = frame.build()
        values = reader.rows(tag.reference).select({"id": "id", "value": "value"}).plan
        key, value = values.columns
        valued: Plan = Join(entities, values, "left", ((id, key),))
    else:
        value = frame.value(tag.reference)
        valued = entities = frame.build()[0]
    member = Column.new(BOOLEAN)
    plan = Project(valued, ((value, value), (member, is_member)))
    found = profile(Relation(plan, ("value", "member")), "value", budget)
    labels = [label for label, _ in Chart(tag.heading, found).bars]
    tests = [_within(value, bar, found.shape == "top") for bar in found.bars]
    tests += [Not(Or((IsNull(value), *tests))), IsNull(value)]
    [totals], counts = _counts(entities, [And(())], is_member, budget), _counts(plan, tests, member, budget)
    return [
        Line(label, Share(ours, totals[0]), Share(anyone, totals[1]))
        for label, (ours, anyone) in zip(
            [*labels, gettext("Other values"), gettext("No value")], counts, strict=True
        )
        if anyone
    ]


def _within(value: Column, bar: Bar, is_one_value: bool) -> Expression:
    includes_end = is_one_value or value.type.kind in (Kind.INTEGER, Kind.DATE)
    low = [] if bar.low is None else [Compare("ge", value, bar.low)]
    high = [] if bar.high is None else [Compare("le" if includes_end else "lt", value, bar.high)]
    return And((Not(IsNull(value)), *low, *high))


def _counts(
    plan: Plan, tests: list[Expression], is_member: Expression, budget: Budget
) -> list[tuple[int, int]]:
    """Of each test, among members and among all."""
    wanted = (where for test in tests for where in (And((test, is_member)), test))
    [found] = rows(
        Aggregate(plan, (), tuple(Measure.of(Function.COUNT, None, w) for w in wanted)), budget=budget
    )
    return list(zip(found[::2], found[1::2], strict=True))
