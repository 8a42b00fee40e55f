"""Bands of another tag's values: between fixed edges, or of equal size."""

from itertools import pairwise
from typing import Any

from django.utils.translation import gettext

from tags.entities.frames import Frame
from tags.entities.inputs import Inputs
from tags.tagging.constants import literals
from tags.tagging.definition import BandsTag
from workbench.engine.conditions import Op, Test
from workbench.engine.errors import Finding, Invalid, UserError, placed
from workbench.engine.expressions import Column, Compare, Expression, IsNull, Literal, Not
from workbench.engine.plan import (
    Aggregate,
    Filter,
    Function,
    Join,
    Measure,
    Plan,
    Project,
    SortKey,
    Window,
    Windowed,
)
from workbench.engine.rowwise import first_match, sql
from workbench.engine.types import INTEGER, TEXT, TIMESTAMP
from workbench.engine.values import parse_number, parse_value, value_text


def by_edges(definition: BandsTag, frame: Frame, inputs: Inputs) -> Expression:
    value = _banded(definition, frame, inputs)
    edges = [Test(field=definition.tag, op=Op.GE, value=edge) for edge in definition.edges]
    reached = frame.tests((("edges", at), edge) for at, edge in enumerate(edges))
    texts = [inputs.macros.expand(value_text(edge)) for edge in definition.edges]
    points: list[Any] = [
        parse_number(text) if value.type.is_number else parse_value(text, TIMESTAMP) for text in texts
    ]
    for at, (low, high) in enumerate(pairwise(points), 1):
        if low >= high:
            raise Invalid(
                [
                    Finding(
                        ("edges", at),
                        gettext("Edges ascend, and {edge} is not above {before}.").format(
                            edge=texts[at], before=texts[at - 1]
                        ),
                    )
                ]
            )
    labels = literals(definition.values)
    cases: list[tuple[Expression, Expression]] = list(
        zip([Not(IsNull(value)), *reached.values()], labels, strict=True)
    )
    return first_match(cases[::-1], Literal(None, labels[0].type))


def by_quantiles(definition: BandsTag, inputs: Inputs) -> Plan:
    """A value's band is settled by the share of entities that lie below it, so equal values share one."""
    value = _banded(definition, frame := Frame(inputs, None), inputs)
    plan, id = frame.build()
    rows = Filter(plan, Not(IsNull(value)))
    equal = Measure.of(Function.COUNT, None)
    up_to, onward = (Windowed(Column.new(INTEGER), "running_sum", equal.output) for _ in range(2))
    counted = Window(Aggregate(rows, (value,), (equal,)), (), (SortKey(value),), (up_to,))
    counted = Window(counted, (), (SortKey(value, descending=True),), (onward,))
    count, place, key = Literal(definition.count, INTEGER), Column.new(INTEGER), Column.new(value.type)
    share = sql("(a0 - a1) * a3 // (a0 - a1 + a2)", INTEGER, up_to.output, equal.output, onward.output, count)
    *labels, last = literals(definition.values)
    label = first_match([(Compare("eq", place, at), each) for at, each in enumerate(labels)], last)
    band = Column.new(label.type)
    named = Project(Project(counted, ((key, value), (place, share))), ((key, key), (band, label)))
    return Project(Join(rows, named, "inner", ((value, key),)), ((id, id), (band, band)))


def _banded(definition: BandsTag, frame: Frame, inputs: Inputs) -> Column:
    inputs.rows(definition.tag)  # A missing result is no fault of the definition.
    with placed("tag"):
        value = frame.value(definition.tag)
        # Quantiles need only an order, which dates that are kept as text have too.
        is_ranked_text = definition.quantiles and value.type == TEXT
        if not (value.type.is_number or value.type.is_temporal or is_ranked_text):
            raise UserError(
                gettext("Bands need numbers or dates, and {tag} is {type}.").format(
                    tag=definition.tag, type=value.type
                )
            )
    return value
