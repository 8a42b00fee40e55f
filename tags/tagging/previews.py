"""What a tag that is being edited would give."""

from dataclasses import dataclass, field, replace
from datetime import date

from scheduling.calendars.finding import find_calendar
from scheduling.definitions import JobDefinition
from scheduling.runs import check_business_date
from tags.entities.frames import Frame
from tags.entities.inputs import Inputs, Reader
from tags.entities.populations import population_plan
from tags.offline.logic import Logic
from tags.offline.lowering import Lowering
from tags.offline.previews import day_with_data
from tags.tagging import coverage, lists, references, rfm, services
from tags.tagging.dates import latest_with_data
from tags.tagging.definition import BandsTag, FormulaTag, ListTag, RulesTag, TagDefinition
from tags.tagging.lowering import layer_conditions, lower
from workbench.catalog.lookups import takes_lookup
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import And, Column, Compare, Expression, IsNull, Literal, Or
from workbench.engine.plan import Aggregate, Function, Join, Measure, Plan, Project
from workbench.engine.profiles import Profile, profile
from workbench.engine.relation import Relation
from workbench.engine.rowwise import first_match
from workbench.engine.types import BOOLEAN, INTEGER
from workbench.projects.models import Project as Home
from workbench.projects.models import User
from workbench.ui.cells import Heading
from workbench.ui.charts import Chart


@dataclass(frozen=True)
class Share:
    """What one layer or band takes."""

    count: int
    unknown: int = 0
    """Those who reach a layer and pass it by because a value is NULL."""
    low: str = ""
    high: str = ""


@dataclass(frozen=True)
class Preview:
    day: date
    chart: Chart
    coverage: coverage.Coverage
    shares: list[Share] = field(default_factory=list)
    """Of each layer and then of everyone else, or of each band."""
    nulls: int = 0
    """Those who are left out because a value is NULL."""
    notes: list[str] = field(default_factory=list)


def preview(
    user: User, project: Home, definition: TagDefinition, day: date | None, budget: Budget
) -> Preview:
    day = day or latest_with_data(user, project, definition)
    evaluation = services.evaluate(user, project, definition, day)
    definition, reader, result = evaluation.definition, evaluation.reader, evaluation.rows()
    stated = coverage.population_of_type(project, references.entity_type_of(definition, project))
    ranged = _ranged(definition, reader)
    covered = coverage.measure(result, coverage.everyone(stated, reader), budget, ranged)
    chart = _chart(definition, project, result, budget)
    shares, nulls, notes = list[Share](), chart.profile.nulls, []
    if isinstance(definition, RulesTag):
        shares, nulls = _layers(definition, reader, budget)
    elif isinstance(definition, BandsTag | FormulaTag):
        shares = _bands(definition, reader, budget) if isinstance(definition, BandsTag) else []
        nulls = covered.missing
    elif isinstance(definition, ListTag):
        notes = list(lists.examine_for(definition, result.plan, reader, budget))
    return Preview(reader.day, chart, covered, shares, nulls, notes)


def _chart(definition: TagDefinition, project: Home, result: Relation, budget: Budget) -> Chart:
    type = result.fields[1].type
    lookup = project.lookup_tables.filter(code=definition.lookup).first() if takes_lookup(type) else None
    heading = Heading("value", type, labels=lookup.labels if lookup else {})
    return Chart(heading, in_stated_order(definition, profile(result, "value", budget)))


def in_stated_order(definition: TagDefinition, found: Profile) -> Profile:
    """Named bands go from the lowest up, whichever has the most."""
    labels = definition.labels if isinstance(definition, BandsTag) else []
    places: dict[object, int] = {label: at for at, label in enumerate(labels) if isinstance(label, str)}
    return replace(found, bars=sorted(found.bars, key=lambda bar: places.get(bar.low, len(labels))))


def _ranged(definition: TagDefinition, inputs: Inputs) -> Plan | None:
    """A row for each ID of the tags that it names."""
    frame, named = Frame(inputs, None), references.named_tags(definition)
    for reference in dict.fromkeys(use.reference for use in named):
        plan = inputs.rows(reference).plan
        frame.among(reference, Aggregate(plan, plan.columns[:1], ()), ranges=True)
    return frame.build()[0] if named else None


def _layers(definition: RulesTag, inputs: Inputs, budget: Budget) -> tuple[list[Share], int]:
    frame = Frame(inputs, population_plan(references.population_of(definition), inputs))
    conditions = layer_conditions(definition, frame, inputs)
    truths, taken, rest = [Column.new(BOOLEAN) for _ in conditions], Column.new(INTEGER), len(conditions)
    first = first_match(
        [(each, Literal(at, INTEGER)) for at, each in enumerate(conditions)], Literal(rest, INTEGER)
    )
    plan = Project(frame.build()[0], ((taken, first), *zip(truths, conditions, strict=True)))
    wanted: list[Expression] = [
        *(Compare("eq", taken, at) for at in range(rest + 1)),
        *(And((IsNull(truth), Compare("gt", taken, at))) for at, truth in enumerate(truths)),
        And((Compare("eq", taken, rest), Or(tuple(map(IsNull, truths))))),
    ]
    measures = tuple(Measure.of(Function.COUNT, None, where) for where in wanted)
    *figures, left_out = rows(Aggregate(plan, (), measures), budget=budget)[0]
    shares = [Share(*each) for each in zip(figures[: rest + 1], [*figures[rest + 1 :], 0], strict=True)]
    return shares, left_out if definition.default is None else 0


def _bands(definition: BandsTag, inputs: Inputs, budget: Budget) -> list[Share]:
    numbered = lower(definition.model_copy(update={"labels": []}), inputs).plan
    (id, band), source = numbered.columns, inputs.rows(definition.tag).plan
    key, value = (Column.new(column.type) for column in source.columns)
    cut = Project(source, tuple(zip((key, value), source.columns, strict=True)))
    measures = (
        Measure.of(Function.COUNT, None),
        Measure.of(Function.MIN, value),
        Measure.of(Function.MAX, value),
    )
    found = rows(Aggregate(Join(numbered, cut, "left", ((id, key),)), (band,), measures), budget=budget)
    heading = Heading("value", value.type)
    shares = {
        number: Share(count, 0, *("" if end is None else heading.text(end) for end in ends))
        for number, count, *ends in found
    }
    return [shares.get(number, Share(0)) for number in range(1, definition.count + 1)]


class _Unpublished(Inputs):
    """An offline dataset and its tags, none of which exists yet."""

    def __init__(self, reader: Reader, definitions: list[JobDefinition]) -> None:
        super().__init__(reader.project, reader.macros)
        self._reader, self._definitions = reader, {each.code: each for each in definitions}

    def traits(self, reference: str) -> None:
        return None

    def _open(self, reference: str) -> Relation:
        if isinstance(definition := self._definitions[reference], TagDefinition):
            return lower(definition, self)
        assert isinstance(definition, Logic)
        plan = Lowering(
            definition, self._reader.rows(definition.source), self.macros, find_calendar
        ).metrics()
        return Relation(plan, (definition.entity.field, *(metric.name for metric in definition.metrics)))


def preview_rfm(user: User, project: Home, wanted: rfm.Rfm, day: date | None, budget: Budget) -> Preview:
    """Of its segments."""
    day = day or day_with_data(user, project, wanted.source, wanted.date)
    check_business_date(project, day)
    reader, made = Reader(user, project, day), rfm.definitions(wanted)
    result = _Unpublished(reader, made).rows(made[-1].code)
    chart = Chart(Heading("value", result.fields[1].type), profile(result, "value", budget))
    population = coverage.everyone(coverage.population_of_type(project, wanted.entity.type), reader)
    if population is None:
        return Preview(day, chart, coverage.Coverage(chart.filled, chart.filled))
    return Preview(day, chart, coverage.measure(result, population, budget))
