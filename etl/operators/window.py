from collections.abc import Sequence
from typing import Any, Literal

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
    ("rank", "Rank (1, 1, 3)"),
    ("dense_rank", "Dense rank (1, 1, 2)"),
    ("row_number", "Row number (1, 2, 3)"),
    ("running_sum", "Running total"),
    ("lag", "Earlier row's value (lag)"),
    ("lead", "Later row's value (lead)"),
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
    label = "Window"
    group = "Summarise"
    icon = "list-numbers"
    help = "Adds ranks, running totals and values from earlier or later rows, and keeps every row."
    settings = WindowSettings
    controls = (
        FieldChoices("by", "Partition by", help="Each group of rows starts afresh."),
        Lines(
            "order",
            "Order by",
            ORDER_CONTROLS,
            "field",
            optional=True,
            help="Left empty, the rows' own order is used.",
        ),
        Lines(
            "columns",
            "New fields",
            (
                Choice("function", "Function", _FUNCTIONS),
                FieldChoice("field", "Of field", when=("function", _OF_A_FIELD)),
                Number("offset", "Rows away", default=1, when=("function", _SHIFTS)),
                Text("name", "Name", names_field=True),
            ),
            "new field",
        ),
    )

    def lower(self, settings: WindowSettings, inputs: Sequence[Table], scope: Scope) -> Table:
        [table] = inputs
        partition, order = pick_all(table, settings.by, "by"), sort_keys(table, settings.order, "order")
        if not order and any(column.function in ("rank", "dense_rank") for column in settings.columns):
            raise refusal("Add a field to rank by.", "order")
        outputs = each("columns", settings.columns, lambda column: _windowed(table, column))
        slots = list(slots_of(table).values())
        for index, (column, windowed) in enumerate(zip(settings.columns, outputs, strict=True)):
            note = table.notes.get(column.field) if column.function in _SHIFTS else None
            slots.append(Slot(column.name, windowed.output, note, ("columns", index, "name")))
        plan = Window(table.relation.plan, partition, order or row_order(table), tuple(outputs))
        return build(plan, slots, table.ordered)

    def summary(self, settings: WindowSettings) -> str:
        names = listed(column.name for column in settings.columns)
        return f"{names} within {listed(settings.by)}" if settings.by else names

    def for_form(self, settings: dict[str, Any]) -> dict[str, Any]:
        return with_field_lines(settings, "order")


def _windowed(table: Table, column: WindowColumn) -> Windowed:
    if column.function not in _OF_A_FIELD:
        if column.field:
            raise refusal(f"“{column.function}” takes no field: it follows the order. Leave it out.", "field")
        return Windowed(Column.new(INTEGER), column.function)
    if not column.field:
        raise refusal("Choose a field.", "field")
    operand = pick(table, column.field, "field")
    if column.function in _SHIFTS:
        return Windowed(Column.new(operand.type), column.function, operand, column.offset)
    if not operand.type.is_number:
        raise refusal(
            f"A running total needs numbers, and {column.field} is {operand.type}. "
            "Choose another field, or use Change type first.",
            "field",
        )
    return Windowed(Column.new(Function.SUM.result(operand.type)), column.function, operand)
