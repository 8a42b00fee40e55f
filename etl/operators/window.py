from collections.abc import Sequence
from typing import Any, Literal

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from etl.operators.base import Operator, Scope, Table
from etl.operators.controls import Choice, FieldChoice, FieldChoices, Lines, Number, Text
from etl.operators.findings import each, refusal
from etl.operators.ordering import ORDER_CONTROLS, Ordering, row_order, sort_keys
from etl.operators.parsing import Count, NewName, with_field_lines
from etl.operators.slots import Slot, build, pick, pick_all, slots_of
from etl.operators.wording import listed
from workbench.engine.definitions import Definition
from workbench.engine.expressions import Column
from workbench.engine.plan import Function, Window, Windowed
from workbench.engine.types import INTEGER

_FUNCTIONS = (
    ("rank", _("Rank (1, 1, 3)")),
    ("dense_rank", _("Dense rank (1, 1, 2)")),
    ("row_number", _("Row number (1, 2, 3)")),
    ("running_sum", _("Running total")),
    ("lag", _("Earlier row's value (lag)")),
    ("lead", _("Later row's value (lead)")),
)
_SHIFTS = ("lag", "lead")
_OF_A_FIELD = ("running_sum", *_SHIFTS)


class WindowColumn(Definition):
    name: NewName
    function: Literal["rank", "dense_rank", "row_number", "running_sum", "lag", "lead"]
    field: str = ""
    offset: Count = 1


class WindowSettings(Definition):
    by: list[str] = []
    order: list[Ordering] = []
    columns: list[WindowColumn] = Field(min_length=1)


class WindowColumns(Operator[WindowSettings]):
    name = "window"
    label = pgettext_lazy("operator", "Window")
    group = "Summarise"
    icon = "list-numbers"
    help = _("Adds ranks, running totals and values from earlier or later rows, and keeps every row.")
    settings = WindowSettings
    controls = (
        FieldChoices("by", _("Partition by"), help=_("Each group of rows starts afresh.")),
        Lines(
            "order",
            _("Order by"),
            ORDER_CONTROLS,
            _("field"),
            optional=True,
            help=_("Left empty, the rows' own order is used."),
        ),
        Lines(
            "columns",
            _("New fields"),
            (
                Choice("function", _("Function"), _FUNCTIONS),
                FieldChoice("field", _("Of field"), when=("function", _OF_A_FIELD)),
                Number("offset", _("Rows away"), default=1, when=("function", _SHIFTS)),
                Text("name", _("Name"), names_field=True),
            ),
            _("new field"),
        ),
    )

    def lower(self, settings: WindowSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        partition, order = pick_all(table, settings.by, "by"), sort_keys(table, settings.order, "order")
        if not order and any(column.function in ("rank", "dense_rank") for column in settings.columns):
            raise refusal(gettext("Add a field to rank by."), "order")
        outputs = each("columns", settings.columns, lambda column: _windowed(table, column))
        slots = list(slots_of(table).values())
        for index, (column, windowed) in enumerate(zip(settings.columns, outputs, strict=True)):
            note = table.notes.get(column.field) if column.function in _SHIFTS else None
            slots.append(Slot(column.name, windowed.output, note, ("columns", index, "name")))
        plan = Window(table.relation.plan, partition, order or row_order(table), tuple(outputs))
        return build(plan, slots, table.ordered)

    def summary(self, settings: WindowSettings) -> str:
        names = listed(column.name for column in settings.columns)
        return (
            gettext("{names} within {by}").format(names=names, by=listed(settings.by))
            if settings.by
            else names
        )

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return with_field_lines(settings, "order")


def _windowed(table: Table, column: WindowColumn) -> Windowed:
    if column.function not in _OF_A_FIELD:
        if column.field:
            raise refusal(
                gettext("“{function}” takes no field: it follows the order. Leave it out.").format(
                    function=column.function
                ),
                "field",
            )
        return Windowed(Column.new(INTEGER), column.function)
    if not column.field:
        raise refusal(gettext("Choose a field."), "field")
    operand = pick(table, column.field, "field")
    if column.function in _SHIFTS:
        return Windowed(Column.new(operand.type), column.function, operand, column.offset)
    if not operand.type.is_number:
        raise refusal(
            gettext(
                "A running total needs numbers, and {field} is {type}. "
                "Choose another field, or use Change type first."
            ).format(field=column.field, type=operand.type),
            "field",
        )
    return Windowed(Column.new(Function.SUM.result(operand.type)), column.function, operand)
