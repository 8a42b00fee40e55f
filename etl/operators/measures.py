"""The aggregate functions that Group and Pivot share."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from etl.operators.base import Table
from etl.operators.controls import Choice, Control, FieldChoice, Text
from etl.operators.findings import refusal
from etl.operators.slots import Slot, pick, pick_all, slots_of
from workbench.catalog.datasets import Note
from workbench.engine.definitions import Definition
from workbench.engine.expressions import Column, Expression
from workbench.engine.plan import Aggregate, Function, Measure, Plan, Sort, SortKey
from workbench.engine.rowwise import as_text

LABELS = {
    "count": _("Count"),
    "count_distinct": _("Count distinct"),
    "sum": _("Sum"),
    "avg": _("Average"),
    "median": _("Median"),
    "min": _("Minimum"),
    "max": _("Maximum"),
    "concat": _("Concatenation"),
}
SEPARATOR = ", "
MEASURE_CONTROLS: tuple[Control, ...] = (
    Choice("function", _("Function"), tuple(LABELS.items())),
    FieldChoice("field", _("Of field"), help=_("A count with no field counts rows.")),
    Text("separator", _("Separator"), default=SEPARATOR, when=("function", ("concat",))),
)


class Measured(Definition):
    function: Function
    field: str = ""
    separator: str = SEPARATOR

    def operand(self, table: Table) -> Expression | None:
        if not self.field:
            if self.function is not Function.COUNT:
                raise refusal(gettext("Choose a field."), "field")
            return None
        column = pick(table, self.field, "field")
        if self.function is Function.CONCAT:
            return as_text(column)
        if not self.function.accepts(column.type):
            raise refusal(
                gettext(
                    "{function} needs numbers, and {field} is {type}. "
                    "Choose another field, or use Change type first."
                ).format(function=LABELS[self.function], field=self.field, type=column.type),
                "field",
            )
        return column

    def measure(self, operand: Column | None, where: Expression | None = None) -> Measure:
        return Measure.of(self.function, operand, where, self.separator)

    def note(self, table: Table) -> Note | None:
        """Only the least and the greatest are still values of the field."""
        return table.notes.get(self.field) if self.function in (Function.MIN, Function.MAX) else None


def key_slots(table: Table, by: Sequence[str]) -> tuple[tuple[Column, ...], list[Slot]]:
    keys, slots = pick_all(table, by, "by"), slots_of(table)
    return keys, [slots[name] for name in by]


def sorted_groups(plan: Plan, keys: tuple[Column, ...], measures: Iterable[Measure]) -> Plan:
    groups = Aggregate(plan, keys, tuple(measures))
    return Sort(groups, tuple(map(SortKey, keys))) if keys else groups
