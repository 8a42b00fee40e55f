"""Turns a tag's definition into the relation `id, value`."""

from django.utils.translation import gettext

from scheduling.kinds import Use
from tags.entities import populations
from tags.entities.frames import Frame
from tags.entities.inputs import Inputs
from tags.entities.references import nodes_in
from tags.entities.truth import combined, holds
from tags.entities.wholeness import require_whole
from tags.tagging import bands, lists, preferences
from tags.tagging.constants import literals
from tags.tagging.definition import (
    BandsTag,
    FormulaTag,
    ListTag,
    MetricTag,
    PreferenceTag,
    RulesTag,
    TagDefinition,
)
from tags.tagging.references import entity_type_of, named_tags, population_of
from workbench.engine.errors import Invalid, UserError, placed
from workbench.engine.expressions import Column, Expression, IsNull, Not
from workbench.engine.plan import Filter, Plan, Project, Scan
from workbench.engine.relation import Relation
from workbench.engine.rowwise import first_match

FIELDS = ("id", "value")


def lower(definition: TagDefinition, inputs: Inputs) -> Relation:
    """Raises `UserError` if the definition does not fit its inputs."""
    rows = Relation(_plan(definition, inputs), FIELDS)
    require_whole(needed_whole(definition, inputs), inputs)
    return rows


def needed_whole(definition: TagDefinition, inputs: Inputs) -> list[Use]:
    """Hidden rows do no harm only where their IDs get no value, and bear on nobody else's."""
    named = named_tags(definition)
    if population_of(definition) or getattr(definition, "quantiles", None):
        return named
    is_one = len({use.reference for use in named}) == 1
    return [] if is_one and not inputs.has_several(named[0].reference) else named


def _plan(definition: TagDefinition, inputs: Inputs) -> Plan:
    match definition:
        case MetricTag():
            source = inputs.rows(definition.dataset)
            return source.select({"id": source.names[0], "value": definition.metric}).plan
        case PreferenceTag():
            return preferences.lower(definition, inputs)
        case ListTag():
            return lists.lower(definition, inputs)
        case BandsTag(quantiles=int()):
            return bands.by_quantiles(definition, inputs)
    frame = Frame(inputs, populations.population_plan(population_of(definition), inputs))
    if isinstance(definition, RulesTag):
        value = _first_layer(definition, frame, inputs)
    elif isinstance(definition, BandsTag):
        value = bands.by_edges(definition, frame, inputs)
    else:
        assert isinstance(definition, FormulaTag)
        value = _formula(definition, frame, inputs)
    plan, id = frame.build()
    output = Column.new(value.type)
    return Filter(Project(plan, ((id, id), (output, value))), Not(IsNull(output)))


def layer_conditions(definition: RulesTag, frame: Frame, inputs: Inputs) -> list[Expression]:
    layers = {("layers", at, "when"): layer.when for at, layer in enumerate(definition.layers)}
    tests = frame.tests(node for place, when in layers.items() for node in nodes_in(when, place))
    conditions = {place: combined(when, place, tests) for place, when in layers.items()}
    for place, condition in conditions.items():
        if not population_of(definition) and holds(condition, frame.zeros):
            type_code = entity_type_of(definition, inputs.project)
            raise Invalid([populations.required(inputs.project, type_code, named_tags(definition), place)])
    return list(conditions.values())


def _first_layer(definition: RulesTag, frame: Frame, inputs: Inputs) -> Expression:
    conditions = layer_conditions(definition, frame, inputs)
    *values, default = literals([*(layer.value for layer in definition.layers), definition.default])
    return first_match(list(zip(conditions, values, strict=True)), default)


def _formula(definition: FormulaTag, frame: Frame, inputs: Inputs) -> Expression:
    from workbench.engine.language.formulas import compile_formula  # SQLGlot is slow to import.

    names = tuple(use.reference for use in named_tags(definition))
    for name in names:
        inputs.rows(name)  # A missing result is no fault of the formula.
    with placed("formula"):
        fields = Scan((), tuple((frame.value(name), name) for name in names))
        value = compile_formula(definition.formula, Relation(fields, names), inputs.macros)
        if not names:
            raise UserError(gettext("Name at least one tag, by its code."))
    return value
