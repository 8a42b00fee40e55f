"""An entity's top values of a field: one row for each, best first."""

from django.utils.translation import gettext

from tags.entities.events import rows_within
from tags.entities.frames import id_column
from tags.entities.inputs import Inputs
from tags.tagging.definition import PreferenceTag
from workbench.engine.errors import UserError, placed
from workbench.engine.expressions import And, Column, Compare, Not
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Measure,
    Plan,
    Project,
    Sort,
    SortKey,
    Window,
    Windowed,
)
from workbench.engine.predicates import bind, is_empty
from workbench.engine.relation import Relation
from workbench.engine.rowwise import sql
from workbench.engine.types import FLOAT, INTEGER


def lower(definition: PreferenceTag, inputs: Inputs) -> Plan:
    source = inputs.rows(definition.source)
    with placed("entity", "field"):
        id = id_column(source, definition.entity.field)
    with placed("field"):
        if (value := source.column(definition.field)) == id:
            raise UserError(gettext("This is the entity ID. Choose the field whose values are preferred."))
    with placed("filter"):
        wanted = bind(definition.filter, source, inputs.macros) if definition.filter else And(())
    rows = rows_within(source, definition.date, definition.window, inputs.macros.business_date)
    rows = Filter(rows, And((wanted, Not(is_empty(id)), Not(is_empty(value)))))
    weight = _weight(definition, source)
    score = Column.new(weight.output.type)
    # Engines add floats up in different orders, and their last digits must not break a tie.
    rounded = sql("CAST(printf('%.10e', a0) AS DOUBLE)", FLOAT, weight.output)
    scored = Project(
        Aggregate(rows, (id, value), (weight,)),
        ((id, id), (value, value), (score, rounded if score.type == FLOAT else weight.output)),
    )
    rank = Windowed(Column.new(INTEGER), "row_number")
    ranked = Window(scored, (id,), (SortKey(score, descending=True), SortKey(value)), (rank,))
    top = Filter(ranked, Compare("le", rank.output, definition.top))
    return Project(Sort(top, (SortKey(id), SortKey(rank.output))), ((id, id), (value, value)))


def _weight(definition: PreferenceTag, source: Relation) -> Measure:
    if definition.sum is None:
        return Measure.of(Function.COUNT, None)
    with placed("sum"):
        if not (summed := source.column(definition.sum)).type.is_number:
            raise UserError(
                gettext("A sum needs a number, and “{sum}” is {type}.").format(
                    sum=definition.sum, type=summed.type
                )
            )
    return Measure.of(Function.SUM, summed)
